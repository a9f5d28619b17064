"""Outcomes of a test cell that nbgrader would turn into a wrong score, or into a failed class."""

import pytest

from ordinary_course import WEEK, codes, submit
from refcell.course.assignment import CourseAssignment
from refcell.grading.result import Inputs
from refcell.ordinary.choose import choose_notebooks
from refcell.ordinary.execution import not_executed
from refcell.ordinary.record import record_run
from refcell.ordinary.submission import judge_run
from refcell.sandbox.execute import execute
from refcell.sandbox.limits import Limits

pytestmark = pytest.mark.xdist_group("ordinary")


def result_of(course, messages=(), completed=None):
    """For a right submission, in which the cell first:partial sent these messages."""
    submit(course, "student")
    options = CourseAssignment(course, WEEK).grader.options
    plan = options.plan
    chosen = choose_notebooks(plan, course.submitted(WEEK, "student"))
    first, second = map(not_executed, chosen.notebooks)
    first.messages[4], first.completed = list(messages), completed or first.completed
    run = record_run(Inputs(files="", release=""), chosen, [first, second], options)
    return judge_run(plan, run)


def result(text):
    return "execute_result", {"data": {"text/plain": text}}


@pytest.mark.parametrize(
    ("messages", "points", "reviews"),
    [
        ([result("0.5")], 0.5, set()),
        ([result("3")], None, {"over-maximum"}),
        ([result("np.float64(0.5)")], 2, {"result-not-a-number"}),
        ([result("np.float64(2.0)")], 2, set()),
        ([result("np.False_")], 2, {"result-not-a-number"}),
        ([("cut", None)], 2, {"output-cut"}),
        ([("stream", 1), ("execute_result", {"data": []}), ("error", None)], 2, set()),
    ],
)
def test_a_doubtful_score_goes_to_a_person(course, messages, points, reviews):
    found = result_of(course, messages)
    assert (found.parts["first:partial"].points(2), codes(found.reviews)) == (points, reviews)


def test_a_test_that_never_ran_has_not_passed(course):
    found = result_of(course, completed=4)
    credits = [found.parts[f"first:{name}"].credit for name in ("q-1", "partial", "q-2")]
    assert (credits, codes(found.reviews)) == ([1, None, None], {"test-not-reached"})


@pytest.mark.thorough
def test_a_cell_that_ignores_the_interrupt_is_left_out(kernels_when_needed):
    deaf = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass"
    done = execute(kernels_when_needed(), [deaf, "1"], {}, Limits(cell_seconds=0.5), [])
    assert (list(done.stopped), done.completed) == ([0], 2)


@pytest.mark.thorough
def test_the_cells_after_the_notebooks_time_are_not_completed(kernels_when_needed):
    cells = ["1", "while True: pass", "2"]
    done = execute(kernels_when_needed(), cells, {}, Limits(notebook_seconds=1), [])
    assert (done.finished, done.completed) == (False, 1)
