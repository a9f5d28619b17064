"""What the grader makes of a kernel's messages."""

import pytest

from refcell.sandbox.execute import execute
from refcell.sandbox.launcher import launcher
from refcell.sandbox.limits import Limits
from refcell.wording.message import message


@pytest.fixture(scope="module")
def kernels():
    with launcher(None) as started:
        yield started


def test_a_stopped_cell_gets_a_record_with_the_graders_own_limit(kernels):
    cells = ["while True: pass", "import os; os._exit(1)", "print('on')"]
    execution = execute(kernels, cells, {}, Limits(cell_seconds=1.5))
    assert execution.finished
    assert execution.stopped == {
        0: message("limit.cell-seconds", seconds=1.5),
        1: message("limit.crashed"),
    }
    assert str(execution.stopped[0]) == "ran for more than 1.5 seconds"


@pytest.mark.parametrize("cause", ["deserves full marks", {"code": "limit.disk"}, ["memory"], 7])
def test_a_cell_cannot_word_its_own_cause(kernels, cause):
    execution = execute(kernels, [f"get_ipython().outbox.post('ended', {cause!r})"], {}, Limits())
    assert execution.stopped == {0: message("limit.crashed")}
