"""Starts kernels: forked from a warm process on Linux, from cold where forking is not safe."""

import os
import site
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path

FORKING_IS_SAFE = sys.platform == "linux"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_NEEDED_TO_START = ["SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]


@dataclass(frozen=True)
class Launcher:
    readable: list[str] | None  # as in Job
    warm: socket.socket | None

    def start(self, folder: Path) -> tuple[IO[bytes], IO[bytes]]:
        """Starts the job in `folder`. Returns its leash and the channel that it reports on."""
        if self.warm is None:
            supervisor = _python(
                "supervisor", str(folder), stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            assert supervisor.stdin and supervisor.stdout
            return supervisor.stdin, supervisor.stdout
        (their_leash, leash), (channel, their_channel) = os.pipe(), os.pipe()
        socket.send_fds(self.warm, [os.fsencode(folder)], [their_leash, their_channel])
        os.close(their_leash)
        os.close(their_channel)
        return os.fdopen(leash, "wb"), os.fdopen(channel, "rb")


@contextmanager
def launcher(readable: list[str] | None, fork: bool = FORKING_IS_SAFE) -> Iterator[Launcher]:
    if not fork:
        yield Launcher(readable, None)
        return
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        warm = _python("warm", str(theirs.fileno()), keep_open=(theirs.fileno(),))
    try:
        yield Launcher(readable, ours)
    finally:
        ours.close()
        warm.kill()
        warm.wait()


def _python(
    module: str,
    argument: str,
    stdin: int = subprocess.DEVNULL,
    stdout: int = subprocess.DEVNULL,
    keep_open: tuple[int, ...] = (),
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.{module}", argument],
        stdin=stdin,
        stdout=stdout,
        pass_fds=keep_open,
        env=_environment(),
        start_new_session=True,  # away from the terminal; the leash is what ends it
    )


def _environment() -> dict[str, str]:
    """Built from nothing, so that the instructor's own variables and settings stay out."""
    home = user_cache_path("refcell", ensure_exists=True)  # matplotlib keeps its font list here
    return {
        **{name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ},
        **dict.fromkeys(["HOME", "USERPROFILE", "MPLCONFIGDIR", "IPYTHONDIR"], str(home)),
        **ONE_THREAD,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONUTF8": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "NBGRADER_EXECUTION": "autograde",
        "PIP_NO_INDEX": "1",
    }
