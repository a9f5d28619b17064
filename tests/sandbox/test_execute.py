"""What the grader makes of a kernel's messages."""

import pytest

from refcell.errors import RefcellError
from refcell.sandbox import private_calls
from refcell.sandbox.execute import execute
from refcell.sandbox.launcher import FORKING_IS_SAFE, launcher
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


def test_a_warm_kernel_shows_what_a_cold_one_does(kernels):
    """The rehearsal leaves no setting or variable behind, and changes no picture."""
    cells = [
        "import matplotlib.pyplot as plt\nfigure, axes = plt.subplots()\naxes.set_title('A');",
        "print(dict(plt.rcParams), axes.get_xticklabels(), axes.get_position(), 'frame' in dir())",
        "from refcell import use_style\nuse_style()\nplt.plot([1, 3], label='a')\nplt.legend();",
    ]
    with launcher(None, fork=False) as cold:
        expected = execute(cold, cells, {}, Limits()).messages
    assert [kind for ((kind, _),) in expected] == ["display_data", "stream", "display_data"]
    assert execute(kernels, cells, {}, Limits()).messages == expected


def test_the_rehearsal_succeeds_and_a_kernels_use_counts_as_the_graders(capfd):
    """The benchmarks rely on the second. Each sleep adds one to the count of context switches."""
    resource = pytest.importorskip("resource")
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_nvcsw
    with launcher(None) as started:
        for cell in ("import time\nfor _ in range(5000): time.sleep(1e-5)", ""):
            assert execute(started, [cell], {}, Limits()).finished
    assert capfd.readouterr().err == ""
    if FORKING_IS_SAFE:
        assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_nvcsw - before > 5000


def test_a_kernel_holds_only_its_channel_and_the_two_sockets_of_its_event_loop(kernels):
    count = (
        "import os, stat\n"
        "modes = [os.fstat(n).st_mode for n in range(256) if os.path.exists(f'/dev/fd/{n}')]\n"
        "sum(map(stat.S_ISFIFO, modes)), sum(map(stat.S_ISSOCK, modes))"
    )
    (((_, result),),) = execute(kernels, [count], {}, Limits()).messages
    assert result["data"]["text/plain"] == "(1, 2)"


def test_a_private_name_that_a_library_drops_is_reported(monkeypatch):
    monkeypatch.delattr("pandas.io.common.check_parent_directory")
    with pytest.raises(RefcellError, match="pandas.io.common.check_parent_directory"):
        private_calls.let_pandas_open_any_path()
    with pytest.raises(RefcellError, match="ZMQInteractiveShell.gone"):
        private_calls.require_shell_methods(["system", "gone"])
