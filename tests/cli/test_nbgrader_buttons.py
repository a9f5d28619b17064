"""Formgrader's buttons do what refcell's commands do, or refuse. It calls them through this API."""

import csv
import json

import pytest
from nbgrader.apps import NbGraderAPI

from courses import (
    TINY,
    command,
    contents,
    hand_in,
    nbgraders_gradebook,
    new_cell,
    right_notebook,
    with_settings,
)
from lms_files import saved
from refcell.course.nbgrader.internals import feedback_name
from refcell.course.nbgrader_config import course_config
from refcell.course.release.homework import release
from refcell.notebook.released_assignment import ReleasedAssignment
from refcell.notebook.template import dumps, notebook_json


def buttons(course):
    return NbGraderAPI(config=course_config(course))


def sent_pages(course):
    return {path.name: path.read_text() for path in course.exchange.glob("*/feedback/*.html")}


def test_generate_follows_the_settings_and_sends_nothing(course):
    table = "drop = ['explanation']\npoints = { model = 5 }\nopen_checks = true"
    course = with_settings(course, f"[assignments.{TINY}]\n{table}")
    before = contents(course.exchange)
    assert buttons(course).generate_assignment(TINY)["success"]
    released = ReleasedAssignment.read(course.release(TINY))
    points = {part: each.points for part, each in released.questions.items()}
    assert (points, released.open_checks) == ({"mean_heart": 1, "model": 5, "prediction": 3}, True)
    assert contents(course.exchange) == before
    generated = contents(course.release(TINY))
    release(course, TINY)
    assert contents(course.release(TINY)) == generated


def test_generate_refuses_to_change_students_numbers_and_keeps_the_release(marked):
    before, key = contents(marked.release(TINY)), marked.root / "solutions/homework/hw_tiny.py"
    key.write_text(key.read_text().replace("Sample(0.5", "Sample(0.6"))
    done = buttons(marked).generate_assignment(TINY)
    assert not done["success"] and "would change the students' numbers" in done["log"]
    assert contents(marked.release(TINY)) == before


def test_an_ordinary_nbgrader_assignment_is_left_to_nbgrader(course):
    saved(course.source("own") / "own.ipynb", dumps(notebook_json([new_cell("1") | {"id": "a"}])))
    assert buttons(course).generate_assignment("own")["success"]
    assert json.loads((course.release("own") / "own.ipynb").read_text())["cells"]


def test_collect_keeps_the_version_that_it_replaces(marked):
    inbound = marked.exchange / marked.settings.course / "inbound"
    before = (marked.submitted(TINY, "right") / f"{TINY}.ipynb").read_bytes()
    saved(inbound / f"right+{TINY}+2027-02-03 10:00:00.000000 UTC+x" / "new.ipynb", "{}")
    done = buttons(marked).collect(TINY)
    assert done["success"] and "right" in done["log"]
    assert (marked.submitted(TINY, "right") / "new.ipynb").read_text() == "{}"
    assert before in contents(marked.root / "replaced").values()


def test_a_button_refuses_while_a_command_is_running(course):
    with course.locked():
        done = buttons(course).collect(TINY)
    assert not done["success"] and "Another refcell command" in done["log"]


def test_generate_feedback_passes_over_work_that_is_not_graded_yet(marked):
    hand_in(marked, "other", right_notebook(marked, "other", explanation="Other words."))
    done = buttons(marked).generate_feedback(TINY)
    assert done["success"] and "Traceback" not in done["log"]
    assert "other is passed over. Changed since it was graded" in done["log"]
    assert "7.5 / 8" in marked.feedback(TINY, "right").read_text()
    assert not buttons(marked).generate_feedback(TINY, "other")["success"]


@pytest.fixture
def submitted_by_exchange(marked):
    for student in ("right", "other", "median"):
        hand_in(marked, student, student.encode(), "submission_secret.txt")
    return marked


def test_release_feedback_sends_only_finished_pages_with_the_latest_marks(submitted_by_exchange):
    course = submitted_by_exchange
    hand_in(course, "other", right_notebook(course, "other", explanation="Other words."))
    with nbgraders_gradebook(course) as book:
        book.find_grade("explanation", TINY, TINY, "right").manual_score = 0.5
        book.find_grade("explanation", TINY, TINY, "median").manual_score = None
        book.db.commit()
    for student, why in {"median": "Not marked yet", "broken": "refcell return"}.items():
        done = buttons(course).release_feedback(TINY, student)
        assert not done["success"] and why in done["log"]
    assert not sent_pages(course) and not (course.root / "returned").exists()
    done = buttons(course).release_feedback(TINY)
    assert done["success"] and "Changed since it was graded" in done["log"]
    ((name, page),) = sent_pages(course).items()
    assert name == feedback_name("right", course.autograded(TINY, "right")) and "6.5 / 8" in page


def test_nbgraders_export_leaves_unfinished_work_blank(marked):
    hand_in(marked, "other", right_notebook(marked, "other", explanation="Other words."))
    with nbgraders_gradebook(marked) as book:
        book.find_grade("explanation", TINY, TINY, "median").manual_score = None
        book.add_student("absent", last_name="Smith, Jr.", first_name="=1+1")
        book.add_assignment("own")
        book.add_submission("own", "right")
    command("nbgrader", "export", cwd=marked.root)
    with (marked.root / "grades.csv").open(encoding="utf-8") as file:
        rows = {(row["assignment"], row["student_id"]): row for row in csv.DictReader(file)}
    scores = {student: row["score"] for (name, student), row in rows.items() if name == TINY}
    assert scores == {"right": "7.5", "other": "", "median": "", "broken": "", "absent": ""}
    absent = rows[TINY, "absent"]
    assert (absent["last_name"], absent["first_name"]) == ("Smith, Jr.", "'=1+1")
    assert (rows["own", "right"]["score"], rows["own", "other"]["status"]) == ("0", "missing")
