"""A notebook under a classmate's id waits for a person. One under an unknown id does not."""

import pytest
from nbgrader.apps import NbGraderAPI

from courses import (
    TINY,
    by_id,
    copy_course,
    grades_now,
    hand_in,
    nbgraders_gradebook,
    review_codes,
    right_notebook,
    with_settings,
)
from lms_files import saved
from refcell.course.assignment import CourseAssignment
from refcell.course.batch.grade import grade
from refcell.course.deciding.accept import accept
from refcell.course.grades import student_grades
from refcell.course.nbgrader_config import course_config
from refcell.course.release.homework import release
from refcell.course.submissions.roster import import_roster
from refcell.reports.export import export
from refcell.reports.handback import hand_back

ROSTER = """id,name,student number,email
ada,Ada Example,00417,a.e@example.edu
absent,Al Absent,900,al@example.edu
slee1,Sam Lee,,
slee2,Sam Lee,,
"""
OF_CLASSMATE, SHARED = "review.id-of-classmate", "review.id-shared"
CASES = {  # the id that each student typed, and the reason for review
    "ada": ("417", None),
    "copier": ("417", OF_CLASSMATE),
    "by-number": ("900", OF_CLASSMATE),
    "by-email": ("AL@example.edu", OF_CLASSMATE),
    "by-name": ("Absent Al", OF_CLASSMATE),
    "unknown": ("20271234", None),
    "twin1": ("555", SHARED),
    "twin2": ("555", SHARED),
    "slee1": ("Sam Lee", None),
}


def reasons(grade):
    return review_codes(grade)


def flagged(course):
    with nbgraders_gradebook(course) as book:
        return {each.student.id for each in book.notebook_submissions(TINY, TINY) if each.flagged}


@pytest.fixture(scope="module")
def graded(released_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ownership")
    course = copy_course(released_course, folder / "course")
    course = with_settings(course, f"[assignments.{TINY}]\ndrop = ['explanation']")
    import_roster(course, saved(folder / "roster.csv", ROSTER))
    for student, (typed, _) in CASES.items():
        hand_in(course, student, right_notebook(course, typed))
    grade(course, TINY)
    return course


@pytest.fixture
def changed(graded, tmp_path):
    return copy_course(graded, tmp_path / "course")


@pytest.mark.xdist_group("ownership")
class TestIds:
    @pytest.mark.parametrize("student", CASES)
    def test_only_a_classmates_id_is_a_reason(self, graded, student):
        reason = CASES[student][1]
        (alone,) = student_grades(CourseAssignment(graded, TINY), student)
        assert (reasons(alone), alone.score) == (([reason], None) if reason else ([], 6))
        assert alone == by_id(grades_now(graded))[student]

    def test_it_is_held_on_every_route(self, changed, tmp_path):
        held = {student for student, (_, reason) in CASES.items() if reason}
        book = saved(tmp_path / "book.csv", f"id,{TINY}\nada,\ncopier,\n")
        export(changed, TINY, book, book)
        assert book.read_text() == f"id,{TINY}\nada,6\ncopier,\n"
        assert hand_back(changed, TINY).held.keys() == flagged(changed) == held
        assert "belongs to" not in changed.feedback(TINY, "copier").read_text()
        assert by_id(grades_now(changed))["ada"].notes == ["Its id, `417`, is also used by copier."]

    def test_the_autograde_button_holds_it_too(self, changed):
        hand_in(changed, "new", right_notebook(changed, "ada"))
        assert NbGraderAPI(config=course_config(changed)).autograde(TINY, "new")["success"]
        assert "new" in flagged(changed)

    def test_a_roster_or_a_person_settles_a_shared_id(self, changed, tmp_path):
        import_roster(changed, saved(tmp_path / "more.csv", "id,student number\ntwin1,555"))
        now = by_id(grades_now(changed))
        assert (now["twin1"].score, reasons(now["twin2"])) == (6, [OF_CLASSMATE])
        assert [each.score for each in accept(changed, TINY, ["twin2"])] == [6]
        assert not {"twin1", "twin2"} & flagged(changed)

    def test_namesakes_who_both_type_the_name_both_wait(self, changed):
        hand_in(changed, "slee2", right_notebook(changed, "Sam Lee"))
        now = by_id(grade(changed, TINY).grades)
        assert reasons(now["slee1"]) == reasons(now["slee2"]) == [SHARED]

    def test_an_unknown_id_belongs_to_whoever_used_it_on_earlier_work(self, changed):
        key = changed.root / "solutions/homework/hw_tiny.py"
        key.with_name("hw_next.py").write_text(key.read_text())
        release(changed, "hw-next")
        for student in ("unknown", "copier"):
            content = right_notebook(changed, "20271234", "hw-next")
            hand_in(changed, student, content, assignment="hw-next")
        now = by_id(grade(changed, "hw-next").grades)
        assert (reasons(now["unknown"]), reasons(now["copier"])) == ([], [OF_CLASSMATE])
        assert by_id(grades_now(changed))["unknown"].score == 6


def test_a_markers_own_flag_outlives_grading_and_accepting(marked):
    with nbgraders_gradebook(marked) as book:
        book.find_submission_notebook(TINY, TINY, "right").flagged = True
        book.db.commit()
    grade(marked, TINY, force=True)
    assert flagged(marked) == {"right", "broken"}
    accept(marked, TINY, ["broken"])
    assert flagged(marked) == {"right"}
