"""An upgrade that changes the checker blanks no grade and lowers no score."""

import pytest
from click.testing import CliRunner
from nbgrader.apps import NbGraderAPI

from courses import (
    TINY,
    by_id,
    edit_solutions,
    exported,
    hand_in,
    new_checker,
    review_codes,
    right_notebook,
)
from refcell.answers.verdict import Status, Verdict
from refcell.cli import main
from refcell.course.batch.grade import grade
from refcell.course.deciding.accept import accept
from refcell.course.nbgrader_config import course_config

pytestmark = pytest.mark.xdist_group("marked")
RIGHT, HALF = Verdict(Status.RIGHT, credit=1), Verdict(Status.PARTLY_RIGHT, credit=0.5)
FAULT = Verdict(Status.FAULT)
SAME_KEY_REWRITTEN = '"Hwt ~ Bwt * Sex"', '"Hwt ~ Sex * Bwt"'


def right_after(course, **options):
    return by_id(grade(course, TINY, **options).grades)["right"]


def printed_by_grade(course, monkeypatch):
    monkeypatch.chdir(course.root)
    return CliRunner().invoke(main, ["grade", TINY], catch_exceptions=False).output


def test_the_export_stays_and_a_higher_score_is_listed(marked, monkeypatch):
    before = exported(marked)
    new_checker(monkeypatch, "kinder", mean_heart=RIGHT)
    assert exported(marked) == before
    printed = printed_by_grade(marked, monkeypatch)
    assert "executed: 0. Judged again from stored evidence: 4." in printed
    assert "median: `mean_heart` went from 0 to 1, because the checker changed." in printed
    assert printed.count("went from") == 1
    assert "went from" not in printed_by_grade(marked, monkeypatch)


@pytest.mark.parametrize(
    ("verdict", "says"),
    [(HALF, "The new checker would give it 50%."), (FAULT, "The new checker is unsure")],
)
def test_the_old_verdict_stands_and_grade_says_so(marked, monkeypatch, verdict, says):
    before = exported(marked)
    new_checker(monkeypatch, "stricter", model=verdict)
    assert f"right: `model` keeps 100% of its points. {says}" in printed_by_grade(
        marked, monkeypatch
    )
    assert exported(marked) == before
    assert says in marked.autograded(TINY, "right").read_text()
    assert says not in marked.feedback(TINY, "right").read_text()


def test_it_stands_through_every_later_regrade(marked, monkeypatch):
    new_checker(monkeypatch, "stricter", model=HALF)
    assert right_after(marked).score == right_after(marked, force=True).score == 7.5
    log = NbGraderAPI(config=course_config(marked)).autograde(TINY, "right", force=True)["log"]
    assert "`model` keeps 100% of its points" in log
    edit_solutions(marked, "mean heart weight", "average heart weight")  # another part's key
    new_checker(monkeypatch, "later still", model=HALF)
    assert right_after(marked).score == 7.5


def test_new_work_gets_the_new_checker(marked, monkeypatch):
    new_checker(monkeypatch, "stricter", model=HALF)
    refitted = 'model = smf.ols("Hwt ~ Sex * Bwt", data=cats).fit()'
    hand_in(marked, "right", right_notebook(marked, "right", model=refitted))
    assert right_after(marked).score == 6.5


@pytest.mark.parametrize("graded_between", [False, True])
def test_a_fall_with_a_new_key_waits_for_a_person(marked, monkeypatch, graded_between):
    new_checker(monkeypatch, "stricter", model=HALF)
    if graded_between:
        grade(marked, TINY)
    edit_solutions(marked, *SAME_KEY_REWRITTEN)
    waiting = right_after(marked)
    assert waiting.score is None and "`model` earned 100% of its points" in waiting.notes[0]
    assert right_after(marked, force=True).score is None, "a regrade does not settle it"
    assert accept(marked, TINY, ["right"])[0].score == 6.5
    edit_solutions(marked, *reversed(SAME_KEY_REWRITTEN))
    assert right_after(marked).score == 6.5


def test_a_broken_key_does_not_hide_a_fall(marked, monkeypatch):
    new_checker(monkeypatch, "stricter", model=FAULT)
    edit_solutions(marked, *SAME_KEY_REWRITTEN)
    grade(marked, TINY)
    new_checker(monkeypatch, "stricter", model=HALF)
    edit_solutions(marked, *reversed(SAME_KEY_REWRITTEN))
    assert review_codes(right_after(marked)) == ["review.fell-with-key"]


def test_a_fall_in_a_part_that_was_resubmitted_unchanged_waits(marked, monkeypatch):
    new_checker(monkeypatch, "stricter", model=HALF)
    hand_in(marked, "right", right_notebook(marked, "right", mean_heart="mean_heart = 1"))
    (review,) = right_after(marked).reviews
    assert (review.message.code, review.part) == ("review.fell-with-resubmission", "model")


def test_a_key_alone_may_lower_a_score_once_the_new_checker_agrees(marked, monkeypatch):
    new_checker(monkeypatch, "much the same")
    grade(marked, TINY)
    edit_solutions(marked, ".mean()", ".median()")
    graded = grade(marked, TINY)
    assert by_id(graded.grades)["right"].score == 6.5
    assert [(c.student, c.part, c.before, c.after, c.causes) for c in graded.changes] == [
        ("median", "mean_heart", 0, 1, ["key"]),
        ("other", "mean_heart", 1, 0, ["key"]),
        ("right", "mean_heart", 1, 0, ["key"]),
    ]
