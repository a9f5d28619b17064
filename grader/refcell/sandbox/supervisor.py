"""Watches one kernel, and ends it and all that it started when its time is up.

The grader holds the other end of the leash. Closing it, or dying, ends the kernel.
"""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

import psutil

from refcell.sandbox.job import MEGABYTE, Job, encode, send

POLL_SECONDS = 0.1
MOST_FILES = 5000


def supervise(pid: int, folder: Path, leash: int, channel: IO[bytes]) -> NoReturn:
    """`pid` is a child of this process and leads its own process group."""
    try:
        kernel, limits, over = psutil.Process(pid), Job.load(folder).limits, threading.Event()
        _when(lambda: os.read(leash, 1), over)
        _when(lambda: _wait_for(kernel), over)
        cause = None
        while not cause and not over.wait(POLL_SECONDS):
            cause = _excess(_family(kernel), folder, limits)
        _end(kernel)
        shutil.rmtree(folder, ignore_errors=True)
        send(channel, encode("ended", cause))
    finally:
        os._exit(0)


def _when(happens: Callable[[], Any], event: threading.Event) -> None:
    def wait() -> None:
        with suppress(OSError, psutil.Error):
            happens()
        event.set()

    threading.Thread(target=wait, daemon=True).start()


def _wait_for(kernel: psutil.Process) -> None:
    if sys.platform == "win32":
        kernel.wait()
    else:
        os.waitpid(kernel.pid, 0)  # psutil would poll


def _family(kernel: psutil.Process) -> list[psutil.Process]:
    members = []
    if sys.platform == "win32":
        with suppress(psutil.Error):
            members = [kernel, *kernel.children(recursive=True)]
    else:
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(pid) == kernel.pid:
                    members.append(psutil.Process(pid))
    return members


def _excess(family: list[psutil.Process], folder: Path, limits: dict[str, Any]) -> str | None:
    if len(family) > limits["processes"]:
        return "processes"
    memory = 0
    for process in family:
        with suppress(psutil.Error):
            memory += process.memory_info().rss
    if memory > limits["memory_mb"] * MEGABYTE:
        return "memory"
    if _overfull(folder, 2 * limits["file_mb"] * MEGABYTE):
        return "disk"
    return None


def _overfull(folder: Path, room: int) -> bool:
    entries = [folder]
    for entry in entries:  # the list grows as it is walked
        try:
            room -= entry.lstat().st_size
            if entry.is_dir() and not entry.is_symlink():
                entries += entry.iterdir()
        except FileNotFoundError:
            continue
        except OSError:  # a folder that cannot be looked into could hide anything
            return True
        if room < 0 or len(entries) > MOST_FILES:
            return True
    return False


def _end(kernel: psutil.Process) -> None:
    if sys.platform == "win32":
        for process in _family(kernel):
            with suppress(psutil.Error):
                process.kill()
    else:
        with suppress(OSError):
            os.killpg(kernel.pid, signal.SIGKILL)
        with suppress(OSError):
            os.waitpid(kernel.pid, 0)


if __name__ == "__main__":
    command = [sys.executable, "-P", "-m", "refcell.sandbox.kernel", sys.argv[1]]
    started = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    supervise(started.pid, Path(sys.argv[1]), sys.stdin.fileno(), sys.stdout.buffer)
