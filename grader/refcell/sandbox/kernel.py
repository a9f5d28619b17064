"""The process that runs one student's cells."""

import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn

import numpy as np
import psutil

from refcell.files import MEGABYTE
from refcell.sandbox.confine import confine
from refcell.sandbox.job import Job, scratch_of
from refcell.sandbox.paths import redirect_paths
from refcell.sandbox.shell import PipedZMQShell


def run(shell: PipedZMQShell, folder: Path, channel: IO[bytes]) -> NoReturn:
    """Limits and confines this process, runs the cells of the job in `folder`, and exits."""
    shell.outbox.channel = channel
    try:
        job, scratch = Job.load(folder), scratch_of(folder)
        shell.outbox.bytes_left = job.limits["output_mb"] * MEGABYTE
        _work_in(scratch)
        _import_from(scratch, job.like_jupyter)
        if sys.platform == "linux":
            _set_hard_limits(job)
        if job.readable is not None:
            confine(job.readable, scratch)
        redirect_paths(scratch, lambda what: shell.outbox.post("allowance", what))
        kernel_pid = os.getpid()
        for number, source in enumerate(job.cells):
            signal.signal(signal.SIGINT, signal.default_int_handler)
            with suppress(KeyboardInterrupt):  # one that came just as the cell was ending
                shell.run_graded(number, source, every_error=job.like_jupyter)
            if os.getpid() != kernel_pid:  # a fork that the cell left running
                os._exit(0)
        shell.outbox.post("done")
    except BaseException as error:
        shell.outbox.post("ended", f"{type(error).__name__}: {error}")
    finally:
        os._exit(0)


def _work_in(scratch: Path) -> None:
    """Makes the scratch folder this process's home, and drops what forks would share."""
    os.chdir(scratch)
    os.environ.update(dict.fromkeys(["HOME", "TMPDIR", "MPLCONFIGDIR", "IPYTHONDIR"], str(scratch)))
    tempfile.tempdir = None
    sys.dont_write_bytecode = True
    np.random.seed()  # or every fork would draw the same numbers; `random` reseeds itself
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nowhere, standard)


def _import_from(scratch: Path, like_jupyter: bool) -> None:
    """Jupyter looks in a notebook's folder before the installed libraries. Otherwise it comes
    last, so that a student's `patsy.py` hides none of them."""
    installed = (at for at, path in enumerate(sys.path) if path.endswith("-packages"))
    sys.path.insert(next(installed, 0) if like_jupyter else len(sys.path), str(scratch))


def _set_hard_limits(job: Job) -> None:
    """Makes a huge request for memory or disk an ordinary error. The supervisor does the rest."""
    import resource

    already_mapped = psutil.Process().memory_info().vms
    for limit, value in [
        (resource.RLIMIT_AS, already_mapped + job.limits["memory_mb"] * MEGABYTE),
        (resource.RLIMIT_FSIZE, job.limits["file_mb"] * MEGABYTE),
        (resource.RLIMIT_CORE, 0),
    ]:
        resource.setrlimit(limit, (int(value), int(value)))
    os.nice(5)  # so that a runaway cannot starve its supervisor


if __name__ == "__main__":
    pipe = os.fdopen(os.dup(1), "wb")
    run(PipedZMQShell.start(), Path(sys.argv[1]), pipe)
