"""Runs cells in a kernel. After a crash or a limit, starts again without the cell at fault."""

import json
import os
import shutil
import stat
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from refcell.errors import RefcellError
from refcell.files import MEGABYTE
from refcell.sandbox.job import Job, JobFolder
from refcell.sandbox.launcher import Launcher
from refcell.sandbox.limits import Limits
from refcell.wording.message import Message, message

START_SECONDS = 120
INTERRUPT_SECONDS = 3  # how long an interrupted cell is given to stop
MOST_MESSAGES = 50_000
KernelMessage = tuple[str, Any]  # a kind and its content: untrusted


@dataclass
class Execution:
    """Holds what each of a notebook's cells sent when run, and which were cut short."""

    messages: list[list[KernelMessage]]  # for each cell
    stopped: dict[int, Message] = field(default_factory=dict)  # the cells left out, and why
    finished: bool = False  # False when the notebook's time ran out
    completed: int = 0  # the cells before this one ran to their end, or were left out
    interrupted: dict[int, Message] = field(default_factory=dict)


def execute(
    launcher: Launcher,
    cells: list[str],
    files: Mapping[str, Path],
    limits: Limits,
    tests: list[int] | None = None,
    keep_in: Path | None = None,
) -> Execution:
    """Runs the cells in order, with `files` copied beside them under their relative names.

    `tests` is for an ordinary nbgrader assignment, and gives the numbers of the instructor's
    cells. The cells then run as under nbgrader: a slow one is first interrupted, so that what it
    has defined stays; modules among the files come before installed ones; and an error is reported
    even if it is not shown. `keep_in` is a temporary path at which to leave the folder as the cells
    left it. What is in it is untrusted, and may include links.

    Raises RefcellError if no kernel can start, which is no fault of the submission's.
    """
    execution = Execution([[] for _ in cells])
    seconds_left = limits.notebook_seconds
    while not execution.finished and seconds_left > 0:
        kept = ["" if number in execution.stopped else cell for number, cell in enumerate(cells)]
        keep = str(keep_in) if keep_in else None
        job = Job(kept, limits.model_dump(), launcher.readable, tests, keep)
        keep_alive, channel = launcher.start(_make_job_folder(job, files))
        interrupt = None if tests is None else partial(_interrupt, keep_alive)
        inbox: SimpleQueue[KernelMessage] = SimpleQueue()
        reader = threading.Thread(target=_read_channel, args=(channel, inbox, limits), daemon=True)
        reader.start()
        with keep_alive:
            seconds_left -= _collect_messages(inbox, execution, limits, seconds_left, interrupt)
        reader.join(timeout=10)  # the channel closes once the supervisor has cleaned up
    return execution


def still_shown(messages: list[KernelMessage]) -> list[KernelMessage]:
    """Returns a cell's messages without those that `clear_output` has removed."""
    shown: list[KernelMessage] = []
    clear_at_next_output = False
    for kind, content in messages:
        if kind == "clear_output":
            clear_at_next_output = isinstance(content, dict) and bool(content.get("wait"))
            shown = shown if clear_at_next_output else []
            continue
        if clear_at_next_output and kind in ("stream", "display_data", "execute_result", "error"):
            shown, clear_at_next_output = [], False
        shown.append((kind, content))
    return shown


def _interrupt(keep_alive: IO[bytes]) -> None:
    with suppress(OSError):  # the kernel has just ended
        os.write(keep_alive.fileno(), b"!")


def _make_job_folder(job: Job, files: Mapping[str, Path]) -> JobFolder:
    folder = JobFolder(Path(tempfile.mkdtemp(prefix="refcell-")).resolve())
    for inside in (folder.scratch, folder.home, folder.shared_memory):
        inside.mkdir()
    for name, original in files.items():
        copy = folder.scratch / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
        if original.stat().st_mode & stat.S_IXUSR:
            copy.chmod(0o755)
    job.save(folder)
    return folder


def _read_channel(channel: IO[bytes], inbox: "SimpleQueue[KernelMessage]", limits: Limits) -> None:
    """Puts each well-formed message in the inbox, up to the limits, and then `ended`."""
    bytes_left = int((limits.output_mb + limits.evidence_mb) * MEGABYTE)
    count = 0
    with channel:
        while bytes_left > 0 and count < MOST_MESSAGES and (line := channel.readline(bytes_left)):
            bytes_left -= len(line)
            if line != b"\n":
                count += 1
                with suppress(ValueError, TypeError, RecursionError):
                    kind, content = json.loads(line)
                    inbox.put((str(kind), content))
    flooded = bytes_left <= 0 or count >= MOST_MESSAGES
    inbox.put(("ended", "output" if flooded else None))


def _collect_messages(
    inbox: "SimpleQueue[KernelMessage]",
    execution: Execution,
    limits: Limits,
    seconds_left: float,
    interrupt: Callable[[], None] | None,
) -> float:
    """Files the kernel's messages under their cells until it stops. Returns the time it took."""
    try:
        kind, content = inbox.get(timeout=START_SECONDS)
        while kind == "denied":  # the kernel tests its own confinement before the first cell
            kind, content = inbox.get(timeout=START_SECONDS)
    except Empty:
        kind, content = "ended", "it did not answer"
    if kind != "cell":
        raise RefcellError(f"A kernel for grading could not start: {content or 'it crashed'}.")
    number, last = 0, len(execution.messages) - 1
    began = cell_began = time.monotonic()
    execution.messages[0], execution.interrupted, execution.completed = [], {}, 0
    while True:
        is_first_time = number not in execution.interrupted
        allowed = limits.cell_seconds + (0 if is_first_time else INTERRUPT_SECONDS)
        deadline = min(cell_began + allowed, began + seconds_left)
        try:
            kind, content = inbox.get(timeout=max(0, deadline - time.monotonic()))
        except Empty:
            kind, content = "ended", "cell-seconds"
            if interrupt and is_first_time and deadline < began + seconds_left:
                execution.interrupted[number] = _why_stopped(content, limits)
                interrupt()
                continue
        if kind == "cell" and content == number + 1 <= last:
            number, cell_began = number + 1, time.monotonic()
            execution.messages[number], execution.completed = [], number
        elif kind == "done" and number == last:
            execution.finished, execution.completed = True, last + 1
            break
        elif kind == "ended":
            if time.monotonic() < began + seconds_left:
                execution.stopped[number] = _why_stopped(content, limits)
            break
        else:
            execution.messages[number].append((kind, content))
    return time.monotonic() - began


def _why_stopped(cause: object, limits: Limits) -> Message:
    """Returns the message for the cause that `ended` names. Any unknown cause is a crash.

    A student's code can write on the channel too, so the name is never shown. It only chooses
    among these messages, whose values come from the grader's own limits.
    """
    known = {
        "cell-seconds": message("limit.cell-seconds", seconds=limits.cell_seconds),
        "processes": message("limit.processes", processes=limits.processes),
        "memory": message("limit.memory", megabytes=limits.memory_mb),
        "disk": message("limit.disk"),
        "output": message("limit.output"),
    }
    return known.get(str(cause), message("limit.crashed"))
