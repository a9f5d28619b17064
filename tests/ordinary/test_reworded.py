"""In an ordinary assignment too, a student is marked on the question that they saw."""

import shutil

import pytest

from courses import copy_course, duplicate, position
from desk_class import Desk
from ordinary_course import SOURCES, WEEK, answered, grades_of, submit, write_source
from refcell.course.batch.grade import grade
from refcell.course.kept_releases import changes_to_copies
from refcell.course.release.ordinary import release_ordinary

pytestmark = [pytest.mark.thorough, pytest.mark.xdist_group("ordinary-changed-questions")]
OLD, NEW = "Add the numbers, and save", "Multiply the numbers by two, add them, and save"
DOUBLED = "total = 2 * sum(numbers)\nopen('total.txt', 'w').write('6')"


def rewritten(*changes):
    sources = duplicate(SOURCES)
    for each in (cell for cells in sources.values() for cell in cells):
        for old, new in changes:
            each["source"] = each["source"].replace(old, new)
    return sources


def with_a_typo(notebook):
    prompt = notebook["cells"][position(notebook, "total") - 1]
    prompt["source"] = "".join(prompt["source"]).replace("save the", "savee the")
    return notebook


@pytest.fixture(scope="module")
def course(released_course, tmp_path_factory):
    """`early` was graded before the change. The others were graded after it."""
    course = copy_course(released_course, tmp_path_factory.mktemp("reworded") / "course")
    write_source(course.root)
    release_ordinary(course, WEEK)
    submit(course, "early", answered(course, "first", total="total = 5"))
    grade(course, WEEK)
    shutil.rmtree(course.root / "records/.releases")  # as if an earlier version had released it
    submit(course, "old", answered(course, "first", why=None))
    submit(course, "old-typo", with_a_typo(answered(course, "first")))
    changes = [(OLD, NEW), ("(3 points)", "(4 points)"), ("Be tidy.", "Be brief.")]
    write_source(course.root, sources=rewritten(*changes))
    release_ordinary(course, WEEK)
    assert grades_of(course)["early"].pending
    done = grade(course, WEEK)
    assert done.executed == 2 and grades_of(course)["early"].status == "needs-review"

    changes += [("total == 6", "total == 12"), ("Say why doubling is", "Show that doubling is")]
    changes += [("total = sum", "total = 2 * sum"), ("str(total)", "'6'")]
    write_source(course.root, sources=rewritten(*changes))
    release_ordinary(course, WEEK)
    submit(course, "new", answered(course, "first", total=DOUBLED))
    submit(course, "new-typo", with_a_typo(answered(course, "first")))
    grade(course, WEEK)
    return course


def test_only_those_who_lost_points_on_an_earlier_question_wait(course):
    grades = grades_of(course)
    reviews = {student: list(map(str, each.reviews)) for student, each in grades.items()}
    assert reviews["new"] == reviews["new-typo"] == []
    assert grades["new-typo"].marks["first:q-2"].points == 0
    assert reviews["old-typo"] == [
        "`first:q-2` lost points, and its question has changed. "
        f"In this copy it read: “{OLD} the total.” It now reads: “{NEW} the total.”"
    ]


def test_an_earlier_question_is_not_taken_for_the_students_answer(course):
    assert grades_of(course)["old"].marks["first:why"].points == 0


def test_the_student_and_the_marker_see_the_question_that_was_asked(course):
    page = course.feedback(WEEK, "old").read_text()
    assert "<p>Be tidy.</p>" in page and "<p>Be brief.</p>" not in page
    assert OLD in page and NEW in page
    assert "has changed" not in course.feedback(WEEK, "new").read_text()
    formgrader = (course.autograded(WEEK, "old").parent / "first.ipynb").read_text()
    assert OLD in formgrader and NEW in formgrader
    parts = Desk(course.root)("open_student", assignment=WEEK, student="old-typo")["parts"]
    question = next(each["question"] for each in parts if each["part"] == "first:why")
    assert question.index("Say why doubling") < question.index("Show that doubling")


def test_release_names_the_reworded_parts_but_not_one_with_other_points(course):
    (said,) = changes_to_copies(course, WEEK)
    assert said.values == {"parts": ["first:q-2", "first:why", "second:style"]}
