"""`refcell try`, the brief trial before a release, and a bad draw that reaches a student anyway."""

import shutil

import pytest
from click.testing import CliRunner
from nbgrader.apps.api import NbGraderAPI

from clinics import write_assignment
from courses import TINY, by_id, contents, edit_solutions, hand_in, notebook, right_notebook
from refcell.authoring.trial import Trial
from refcell.cli import main
from refcell.course.batch.grade import grade
from refcell.course.nbgrader_config import course_config
from refcell.course.release.homework import release
from refcell.course.release.trying import try_assignment
from refcell.errors import RefcellError
from refcell.notebook.released_assignment import ReleasedAssignment

MEAN = 'cats["Hwt"].mean()'
RANDOM = 'cats["Hwt"].sample(30).mean()'


def fails_only_for(course, student):
    """Makes the first part a mean of no rows on that student's draw alone."""
    total = ReleasedAssignment.read(course.release(TINY)).draw(student)["cats"].Hwt.pow(3).sum()
    rows = f'cats.head(0 if cats["Hwt"].pow(3).sum() == {float(total)!r} else 99)'
    edit_solutions(course, MEAN, f'{rows}["Hwt"].mean()')
    return f'mean_heart = {rows}["Hwt"].mean()'


def test_what_try_found_stops_a_release_that_would_not_have_met_it(course, monkeypatch):
    fails_only_for(course, "trial-5")
    monkeypatch.chdir(course.root)
    done = CliRunner().invoke(main, ["try", TINY, "--ids", "6"])
    assert done.exit_code == 1 and "hw_tiny.py:14: `mean_heart`: for 1 of 6 ids" in done.output
    assert "trials/hw-tiny/solved/hw-tiny.ipynb" in done.output
    before = contents(course.release(TINY))
    with pytest.raises(RefcellError, match="such as `trial-5`, its answer is NaN"):
        release(course, TINY)
    assert contents(course.release(TINY)) == before


def test_files_that_have_passed_are_not_tried_again(course, monkeypatch):
    monkeypatch.setattr(Trial, "run", lambda *_, **__: 1 / 0)
    release(course, TINY)
    edit_solutions(course, MEAN, RANDOM)
    with pytest.raises(ZeroDivisionError):
        release(course, TINY)


def test_formgraders_generate_refuses_too(course):
    edit_solutions(course, MEAN, RANDOM)
    done = NbGraderAPI(config=course_config(course)).generate_assignment(TINY)
    assert not done["success"] and "changes from one run to the next" in done["log"]


def test_one_assignment_that_cannot_be_read_does_not_hide_the_others(course, monkeypatch):
    """Release 0.1 let a kind of the author's own go out."""
    shutil.copytree(course.release(TINY), course.release("hw-cats"))
    saved = course.release("hw-cats") / "assignment.json"
    saved.write_text(saved.read_text().replace('"Number"', '"Dollars"'))
    monkeypatch.chdir(course.root)
    done = CliRunner().invoke(main, ["status"])
    assert f"{TINY}. Next:" in done.output and "hw-cats: There is no kind" in done.output
    assert done.exit_code == 1


def test_a_bad_draw_goes_to_a_person_whatever_was_answered(course, stored_runs):
    code = fails_only_for(course, "trial-1")
    hand_in(course, "tried", right_notebook(course, "trial-1", mean_heart=code))
    hand_in(course, "gave-up", notebook(course, "trial-1"))
    for each in grade(course, TINY).grades:
        assert each.marks["mean_heart"].points is None
        assert "no sound answer" in str(each.reviews[0])
    release(course, TINY)  # the draws can no longer change, so a correction may still go out


def test_a_key_made_random_after_release_gives_no_final_zero(course, stored_runs):
    hand_in(course, "right", right_notebook(course, "right"))
    edit_solutions(course, MEAN, RANDOM)
    (graded,) = grade(course, TINY).grades
    assert graded.marks["mean_heart"].points is None and graded.status == "needs-review"


@pytest.mark.thorough
def test_the_solved_copy_of_the_manuals_ten_parts_gets_full_marks(course):
    write_assignment(course.root)
    copies = try_assignment(course, "lab-falls", count=3, student="ada").copies
    release(course, "lab-falls")
    for copy in copies:
        shutil.copytree(copy.parent, course.submitted("lab-falls", copy.parent.name))
    blank, solved = map(by_id(grade(course, "lab-falls").grades).get, ["blank", "solved"])
    assert (solved.auto_score, solved.unmarked) == (16, ["rate_boxes", "conclusion"])
    assert (blank.auto_score, blank.unmarked, solved.repairs) == (0, [], [])
