"""What the LMS said about a submission when it was collected."""

import re
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from refcell.course.folder import Course
from refcell.files import write_atomically
from refcell.formats import stored_format

_TIMESTAMP = "%Y-%m-%d %H:%M:%S.%f UTC"  # as nbgrader writes it


class Receipt(BaseModel):
    """The content of receipt.json. Courses hold this format, so its names must not change."""

    system: str = ""  # its name, or `exchange`
    marked_late: bool = False  # the LMS says late, whether or not it gives the time
    time: datetime | None = None
    order: int | None = None  # where there is no time: larger for later work in the same LMS
    digests: list[str] = []  # of the files of each version collected, the present one last
    feedback_prefix: str = ""  # how the LMS wants a feedback file's name to begin


def read_receipt(course: Course, assignment: str, student: str) -> Receipt:
    """An empty receipt for work that was put in submitted/ some other way."""
    path = course.records(assignment, student) / "receipt.json"
    stored_format(path, known=1)
    return Receipt.model_validate_json(path.read_bytes()) if path.exists() else Receipt()


def write_receipt(course: Course, assignment: str, student: str, receipt: Receipt) -> None:
    path = course.records(assignment, student) / "receipt.json"
    write_atomically(path, receipt.model_dump_json(indent=1))


def read_timestamp(folder: Path) -> datetime | None:
    """The time in a submission's timestamp.txt, in UTC. None if it is absent or unreadable.

    It must start with the year: `3/2` and `Tuesday` could only be guessed at.
    """
    try:
        text = (folder / "timestamp.txt").read_text(encoding="utf-8-sig")
        if not re.match(r"\s*\d{4}-\d\d-\d\d", text):
            return None
        moment = _parse(text)
    except (OSError, ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)  # nbgrader's default


def write_timestamp(folder: Path, moment: datetime) -> None:
    write_atomically(folder / "timestamp.txt", moment.astimezone(UTC).strftime(_TIMESTAMP))


def _parse(text: str) -> datetime:
    try:
        return datetime.strptime(text, _TIMESTAMP)
    except ValueError:
        from dateutil import parser  # slow to import, and needed only for a time that was typed

        return parser.parse(text)
