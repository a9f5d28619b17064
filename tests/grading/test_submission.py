"""Grading one submission takes a plan and a folder, with no course and no database."""

import shutil

from courses import TINY, TINY_SOURCE, contents
from refcell.authoring.handout import write_homework_files
from refcell.exercises.content import bundled_content
from refcell.exercises.exercise_set import read_assignment
from refcell.exercises.solution_code import worked_solution
from refcell.grading.plan import GradingPlan
from refcell.grading.submission import grade_submission, judge_run
from refcell.notebook.released_assignment import ReleasedAssignment
from refcell.notebook.template import ID_CELL, dumps, homework_notebook
from refcell.sandbox.launcher import launcher


def test_a_plan_and_a_folder_give_a_result(tmp_path):
    shutil.copytree(bundled_content() / "datasets", tmp_path / "datasets")
    solutions = tmp_path / "solutions/homework/hw_tiny.py"
    solutions.parent.mkdir(parents=True)
    solutions.write_text(TINY_SOURCE)
    exercises = read_assignment(tmp_path, TINY)
    handed_out = ReleasedAssignment.of(exercises, open_checks=False)
    write_homework_files(tmp_path / "hand-out", handed_out, ["datasets/cats.csv"])
    released = ReleasedAssignment.read(tmp_path / "hand-out")
    typed = {
        ID_CELL: "student_id = 'me'",
        "mean_heart": 'mean_heart = cats["Hwt"].max()',
        "model": worked_solution(exercises, "model"),
        "explanation": "A simulated answer.",
    }
    (tmp_path / "work").mkdir()
    (tmp_path / "work/mine.ipynb").write_text(dumps(homework_notebook(released, typed)))
    before = contents(tmp_path)

    plan = GradingPlan(released, exercises, points={"model": 5}, drop=["prediction"])
    with launcher(None, fork=False) as kernels:
        run, result = grade_submission(plan, tmp_path / "work", kernels)
    points = {name: result.parts[name].points(p.points) for name, p in plan.outline.parts.items()}
    assert points == {"mean_heart": 0, "model": 5, "explanation": None}
    assert (result.student, result.failures + result.reviews, contents(tmp_path)) == (
        "me",
        [],
        before,
    )

    solutions.write_text(TINY_SOURCE.replace(".mean()", ".max()"))
    corrected = GradingPlan(released, read_assignment(tmp_path, TINY))
    assert judge_run(corrected, run, result).parts["mean_heart"].credit == 1
