"""Reads and writes timestamp.txt, the file in which nbgrader keeps a submission's time."""

import re
from datetime import UTC, datetime
from pathlib import Path

from refcell.files import write_atomically

TIMESTAMP_FILE = "timestamp.txt"
_TIMESTAMP = "%Y-%m-%d %H:%M:%S.%f UTC"  # as nbgrader writes it


def read_timestamp(folder: Path) -> datetime | None:
    """Returns the time in a submission's timestamp.txt, in UTC, or None if it cannot be read.

    It must start with the year: `3/2` and `Tuesday` could only be guessed at.
    """
    try:
        text = (folder / TIMESTAMP_FILE).read_text(encoding="utf-8-sig")
        if not re.match(r"\s*\d{4}-\d\d-\d\d", text):
            return None
        moment = _parse(text)
    except (OSError, ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)  # nbgrader's default


def write_timestamp(folder: Path, moment: datetime) -> None:
    write_atomically(folder / TIMESTAMP_FILE, moment.astimezone(UTC).strftime(_TIMESTAMP))


def _parse(text: str) -> datetime:
    try:
        return datetime.strptime(text, _TIMESTAMP)
    except ValueError:
        from dateutil import parser, tz  # slow to import, and seldom needed

        clock, _, name = text.strip().rpartition(" ")  # nbgrader may name its Exchange.timezone
        if re.fullmatch(r"[A-Za-z][A-Za-z_/-]*", name) and (zone := tz.gettz(name)):
            return parser.parse(clock).replace(tzinfo=zone)
        return parser.parse(text)
