"""Brings a course's feedback pages and reports up to date once marking pauses.

`refcell status` does the work in a process of its own, so no save ever waits for it.
"""

import asyncio
import re
import subprocess
import sys
from pathlib import Path
from subprocess import DEVNULL

PAUSE_SECONDS = 20.0
_CHANGES_NO_GRADE = re.compile(r"(open|list|leave)_\w+|term|progress|history|take|take_review")
_waiting: dict[Path, asyncio.TimerHandle] = {}  # by the course's folder
_running: dict[Path, subprocess.Popen[bytes]] = {}


def before_action(action: str, root: Path) -> None:
    """Schedules an update of the feedback pages and reports, if `action` may change a grade."""
    if not _CHANGES_NO_GRADE.fullmatch(action):
        refresh_after_pause(root)


def refresh_after_pause(root: Path) -> None:
    """Schedules an update of the course's feedback pages and reports, PAUSE_SECONDS from now.

    It cancels any update that is waiting or running, since that one's marks may be out of date.
    """
    if root in _waiting:
        _waiting[root].cancel()
    if root in _running:
        _running.pop(root).terminate()
    _waiting[root] = asyncio.get_running_loop().call_later(PAUSE_SECONDS, _start, root)


def _start(root: Path) -> None:
    command = [sys.executable, "-P", "-m", "refcell", "status"]
    _running[root] = subprocess.Popen(command, cwd=root, stdout=DEVNULL, stderr=DEVNULL)
