"""Starts one kernel, holds it to its limits, and then ends it and all that it started.

The grader holds the other end of the keep-alive pipe. Closing that, or dying, ends the kernel,
and each byte written to it interrupts the kernel.
This process imports no large library, so that forking it for each job costs next to nothing.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

import psutil

from refcell.files import MEGABYTE
from refcell.sandbox.forking import request_fork, serve_forks
from refcell.sandbox.job import Job, scratch_of, send

POLL_SECONDS = 0.1
MOST_FILES = 5000


def supervise(
    start_kernel: Callable[[Path, int], int], folder: Path, channel: int, keep_alive: int
) -> NoReturn:
    """Sees the job in `folder` through, deletes the folder, and sends `ended`.

    `start_kernel(folder, channel)` returns the id of a kernel that leads its own process group.
    """
    passed = None
    try:
        job = Job.load(folder)
        kernel = start_kernel(folder, channel)
        try:
            passed = _watch(kernel, folder, job.limits, keep_alive)
        finally:
            _kill_with_children(kernel)
        if job.keep_in:
            shutil.rmtree(job.keep_in, ignore_errors=True)
            with suppress(OSError):  # the student's code may have closed either folder
                scratch_of(folder).rename(job.keep_in)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):  # the grader may have gone
            send(os.fdopen(channel, "wb"), "ended", passed)
        os._exit(0)


def _start_cold(folder: Path, channel: int) -> int:
    command = [sys.executable, "-P", "-m", "refcell.sandbox.kernel", str(folder)]
    kernel = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=channel, start_new_session=True
    )
    return kernel.pid


def _start_warm(warm: socket.socket, folder: Path, channel: int) -> int:
    reply, kernels_end = os.pipe()
    request_fork(warm, folder, channel, kernels_end)
    os.close(kernels_end)
    return int(os.read(reply, 32))


def _watch(kernel: int, folder: Path, limits: dict[str, float], keep_alive: int) -> str | None:
    """Returns the name of the first limit passed; or None once the kernel or the grader is done."""
    grader = threading.Thread(target=_relay_interrupts, args=(keep_alive, kernel), daemon=True)
    grader.start()
    while True:
        grader.join(POLL_SECONDS)
        if not grader.is_alive() or not _is_running(kernel):
            return None
        if passed := _limit_passed(_with_children(kernel), folder, limits):
            return passed


def _relay_interrupts(keep_alive: int, kernel: int) -> None:
    while os.read(keep_alive, 1):
        with suppress(OSError):
            os.kill(kernel, signal.SIGINT)


def _is_running(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def _with_children(kernel: int) -> list[psutil.Process]:
    """The kernel's process group, which holds orphans too. On Windows, its descendants."""
    members = []
    if sys.platform == "win32":
        with suppress(psutil.Error):
            members = [psutil.Process(kernel), *psutil.Process(kernel).children(recursive=True)]
    else:
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(pid) == kernel:
                    members.append(psutil.Process(pid))
    return members


def _limit_passed(
    processes: list[psutil.Process], folder: Path, limits: dict[str, float]
) -> str | None:
    """The name, as in wording/limit.toml, of a limit that the job is over just now."""
    if len(processes) > limits["processes"]:
        return "processes"
    memory = 0
    for process in processes:
        with suppress(psutil.Error):
            memory += process.memory_info().rss
    if memory > limits["memory_mb"] * MEGABYTE:
        return "memory"
    if _holds_too_much(folder, 2 * limits["file_mb"] * MEGABYTE):
        return "disk"
    return None


def _holds_too_much(folder: Path, bytes_left: float) -> bool:
    """Whether the folder holds more than this many bytes, or more than MOST_FILES files."""
    entries = [folder]
    for entry in entries:  # the list grows as it is walked
        try:
            bytes_left -= entry.lstat().st_size
            if entry.is_dir() and not entry.is_symlink():
                entries += entry.iterdir()
        except FileNotFoundError:
            continue
        except OSError:  # a folder that cannot be looked into could hide anything
            return True
        if bytes_left < 0 or len(entries) > MOST_FILES:
            return True
    return False


def _kill_with_children(kernel: int) -> None:
    """Returns once the kernel is gone, so that its folder can be deleted."""
    if sys.platform == "win32":
        for process in _with_children(kernel):
            with suppress(psutil.Error):
                process.kill()
    else:
        with suppress(OSError):
            os.killpg(kernel, signal.SIGKILL)
    while _is_running(kernel):
        time.sleep(0.002)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["cold", job]:
            supervise(_start_cold, Path(job), sys.stdout.fileno(), sys.stdin.fileno())
        case ["warm", requests, warm_process]:
            start = partial(_start_warm, socket.socket(fileno=int(warm_process)))
            serve_forks(int(requests), partial(supervise, start))
