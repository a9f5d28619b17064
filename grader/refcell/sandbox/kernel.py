"""The process that runs one student's cells."""

import os
import sys
import tempfile
from pathlib import Path
from typing import IO, NoReturn

import numpy as np
import psutil

from refcell.sandbox.confine import confine
from refcell.sandbox.job import MEGABYTE, Job, scratch_of
from refcell.sandbox.paths import forgive_paths
from refcell.sandbox.shell import PipedZMQShell


def run(shell: PipedZMQShell, folder: Path, channel: IO[bytes]) -> NoReturn:
    try:
        job, scratch = Job.load(folder), scratch_of(folder)
        shell.outbox.channel = channel
        shell.outbox.bytes_left = job.limits["output_mb"] * MEGABYTE
        _move_in(scratch)
        if sys.platform == "linux":
            _limit(job)
        if job.readable is not None:
            confine(job.readable, scratch)
        forgive_paths(scratch, lambda what: shell.outbox.post("allowance", what))
        me = os.getpid()
        for number, source in enumerate(job.cells):
            shell.run_graded(number, source)
            if os.getpid() != me:  # a fork that the cell left running
                os._exit(0)
        shell.outbox.post("done")
    except BaseException as error:
        shell.outbox.post("ended", f"{type(error).__name__}: {error}")
    finally:
        os._exit(0)


def _move_in(scratch: Path) -> None:
    os.chdir(scratch)
    os.environ.update(dict.fromkeys(["HOME", "TMPDIR", "MPLCONFIGDIR", "IPYTHONDIR"], str(scratch)))
    tempfile.tempdir = None
    sys.path.append(str(scratch))  # last, so that a student's `random.py` hides no library
    sys.dont_write_bytecode = True
    np.random.seed()  # or every fork would draw the same numbers; `random` reseeds itself
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nowhere, standard)


def _limit(job: Job) -> None:
    """Hard limits, so that a huge request is an ordinary error. The supervisor does the rest."""
    import resource

    for limit, value in [
        (
            resource.RLIMIT_AS,
            psutil.Process().memory_info().vms + job.limits["memory_mb"] * MEGABYTE,
        ),
        (resource.RLIMIT_FSIZE, job.limits["file_mb"] * MEGABYTE),
        (resource.RLIMIT_CORE, 0),
    ]:
        resource.setrlimit(limit, (value, value))
    os.nice(5)  # so that a runaway cannot starve its supervisor


if __name__ == "__main__":
    pipe = os.fdopen(os.dup(1), "wb")
    run(PipedZMQShell.start(), Path(sys.argv[1]), pipe)
