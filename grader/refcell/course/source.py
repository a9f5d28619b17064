"""Builds source/<assignment>, the folder that nbgrader's generate_assignment starts from."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from refcell.authoring.handout import write_homework_files
from refcell.course.folder import Course
from refcell.errors import RefcellError
from refcell.exercises.exercise_set import ExerciseSet
from refcell.exercises.solution_code import worked_solution
from refcell.files import digest, write_atomically
from refcell.grading.plan import chosen_questions
from refcell.notebook.released_assignment import ReleasedAssignment
from refcell.notebook.template import Role, dumps, homework_notebook, template_cells


def paper_for(course: Course, exercise_set: ExerciseSet) -> ReleasedAssignment:
    assert exercise_set.assignment
    questions = chosen_questions(course, exercise_set)
    if not questions:
        raise RefcellError(f"{exercise_set.path}: the assignment has no parts.")
    return ReleasedAssignment(
        exercise_set.name,
        course.root,
        exercise_set.assignment,
        questions,
        course=course.settings.course,
        personal=course.settings.personal_numbers,
        open_checks=course.settings.of(exercise_set.name).open_checks,
    )


def write_source(course: Course, paper: ReleasedAssignment, exercise_set: ExerciseSet) -> None:
    solved = {}
    for slot in template_cells(paper):
        if slot.role is Role.ANSWER:
            code = worked_solution(exercise_set, slot.part)
            solved[slot.name] = f"{slot.source}\n### BEGIN SOLUTION\n{code}\n### END SOLUTION"
        elif slot.role in (Role.ID, Role.WRITTEN):
            solved[slot.name] = f"{slot.source}\n### BEGIN SOLUTION\n### END SOLUTION"
    folder, text = course.source(paper.name), dumps(homework_notebook(paper, solved))
    built = course.root / "source" / f".{paper.name}.digest"
    if folder.exists() and (not built.exists() or built.read_text() != _digest(folder)):
        kept = course.root / "replaced" / "source" / f"{paper.name}-{datetime.now():%Y%m%d-%H%M%S}"
        shutil.copytree(folder, kept, dirs_exist_ok=True)  # somebody edited it by hand
    with replacing(folder) as new:
        write_homework_files(new, paper, exercise_set)
        (new / f"{paper.name}.ipynb").write_text(text)
    write_atomically(built, _digest(folder))


def _digest(folder: Path) -> str:
    return digest(file.read_bytes() for file in sorted(folder.iterdir()) if file.is_file())


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `folder` only if filling it succeeds."""
    new, old = (folder.with_name(f".{folder.name}.{end}") for end in ("new", "old"))
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    new.mkdir(parents=True)
    try:
        yield new
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)
