"""A changed question is noticed in the hand-outs and stored runs of earlier versions."""

import json
import tarfile
from pathlib import Path

import pytest

from courses import TINY, by_id, change_question, edit_solutions, exported, grades_now, hand_in
from refcell.course.batch.grade import grade
from refcell.course.folder import Course
from refcell.course.release.homework import release

pytestmark = pytest.mark.thorough


def unpacked(version, folder):
    with tarfile.open(Path(__file__).parents[1] / "upgrade" / f"release-{version}.tar.xz") as kept:
        kept.extractall(folder, filter="data")
    return Course((folder / "course").resolve())


def changed_parts(course, student):
    reviews = map(str, by_id(grades_now(course))[student].reviews)
    return [each.split("`")[1] for each in reviews if "its question has changed" in each]


@pytest.mark.parametrize(("version", "graded"), [("0.1", "right"), ("0.2", "ticked")])
def test_a_question_changes_after_the_upgrade(tmp_path, version, graded):
    course = unpacked(version, tmp_path)
    notebook = (course.submitted(TINY, graded) / f"{TINY}.ipynb").read_text()
    hand_in(course, "cleared", json.loads(notebook.replace(f"'{graded}'", "'cleared'")))
    students = [graded, "cleared"]
    if version == "0.1":  # this one has the output of that version's `ask`
        hand_in(course, "held", (tmp_path / "held.ipynb").read_bytes())
        students.append("held")
    edit_solutions(course, "a female of {weight} kg", "a female of twice {weight} kg")
    edit_solutions(course, '+ model.params["Bwt"] * weight', '+ model.params["Bwt"] * weight * 2')
    change_question(course)
    grade(course, TINY)
    for student in students:
        assert changed_parts(course, student) == ["mean_heart", "prediction"], student


def test_a_change_from_before_the_upgrade_reopens_no_grade(tmp_path):
    course = unpacked("0.2", tmp_path)
    questions = course.release(TINY) / "assignment.json"  # it is made older than the solutions
    questions.write_text(questions.read_text().replace("Predict the", "Guess the"))
    before = exported(course)
    release(course, TINY)
    assert grade(course, TINY).executed == 0
    assert exported(course) == before
    assert "Guess the" in course.feedback(TINY, "overridden").read_text()
