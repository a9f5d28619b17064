"""What the LMS said about a submission when it was collected."""

import re
from datetime import UTC, datetime
from pathlib import Path

from dateutil import parser
from pydantic import BaseModel

from refcell.course.folder import Course
from refcell.files import write_atomically


class Receipt(BaseModel):
    system: str = ""
    marked_late: bool = False  # the LMS says late, whether or not it gives the time
    time: datetime | None = None
    order: int | None = None  # where there is no time: larger for later work in the same LMS
    digests: list[str] = []  # of the files of each version collected, the present one last
    feedback_prefix: str = ""  # how the LMS wants a feedback file's name to begin


def read_receipt(course: Course, assignment: str, student: str) -> Receipt:
    path = course.records(assignment, student) / "receipt.json"
    return Receipt.model_validate_json(path.read_bytes()) if path.exists() else Receipt()


def write_receipt(course: Course, assignment: str, student: str, receipt: Receipt) -> None:
    path = course.records(assignment, student) / "receipt.json"
    write_atomically(path, receipt.model_dump_json(indent=1))


def read_timestamp(folder: Path) -> datetime | None:
    """None unless it starts with the year: `3/2` and `Tuesday` could only be guessed at."""
    try:
        text = (folder / "timestamp.txt").read_text(encoding="utf-8-sig")
        if not re.match(r"\s*\d{4}-\d\d-\d\d", text):
            return None
        moment = parser.parse(text)
    except (OSError, ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)  # nbgrader's default


def write_timestamp(folder: Path, moment: datetime) -> None:
    text = f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
    write_atomically(folder / "timestamp.txt", text)
