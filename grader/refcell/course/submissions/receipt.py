"""What the LMS said about a submission, and what people have since said of its lateness."""

import re
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from refcell.course.folder import Course
from refcell.course.settings import Settings
from refcell.errors import RefcellError
from refcell.files import write_atomically
from refcell.formats import stored_format
from refcell.wording.message import Message

TIMESTAMP_FILE = "timestamp.txt"
_TIMESTAMP = "%Y-%m-%d %H:%M:%S.%f UTC"  # as nbgrader writes it


class Receipt(BaseModel):
    """The content of receipt.json. Courses hold this format, so its names must not change."""

    system: str = ""  # its name, or `exchange`
    marked_late: bool = False  # the LMS says late, whether or not it gives the time
    time: datetime | None = None  # with no zone, it is read in the course's zone of the day
    order: int | None = None  # where there is no time: larger for later work in the same LMS
    digests: list[str] = []  # of the files of each version collected, the present one last
    feedback_prefix: str = ""  # how the LMS wants a feedback file's name to begin
    # Release 0.1 had none of the rest.
    collected: datetime | None = None
    stamp: datetime | None = None  # what refcell last wrote in timestamp.txt
    time_from: str | None = None  # the system of the replaced work whose lateness this one keeps
    given: datetime | None = None  # a time from a person or a worksheet, in place of `time`
    days_late: int | None = None  # from a person, in place of any time
    waived: bool = False
    accepted: list[Message] = []  # doubts about lateness that a person has let pass
    chosen: bool = False  # a person has said that this attempt counts

    @property
    def timed_by(self) -> str:
        """The system that had the say on when the work came in."""
        return self.system if self.time_from is None else self.time_from

    def submitted_at(self, settings: Settings) -> datetime | None:
        moment = self.stamp and (self.given or self.time)
        return moment and settings.in_utc(moment)

    def with_timestamp_in(self, folder: Path) -> "Receipt":
        """A timestamp.txt that nbgrader, release 0.1 or a person wrote has the last word."""
        found = read_timestamp(folder)
        if found == self.stamp or not (found or (folder / TIMESTAMP_FILE).exists()):
            return self
        is_the_lms_time = not self.given and (self.time == found or not self.system)
        return self.model_copy(
            update={"stamp": found, "time" if is_the_lms_time else "given": found}
        )

    def stamped_in(self, folder: Path, settings: Settings) -> "Receipt":
        """Writes the time in the folder's timestamp.txt, for nbgrader, and notes that it did."""
        moment = self.given or self.time
        if moment:
            write_timestamp(folder, moment := settings.in_utc(moment))
        elif self.stamp:
            (folder / TIMESTAMP_FILE).unlink(missing_ok=True)
        return self.model_copy(update={"stamp": moment})


def read_receipt(course: Course, assignment: str, student: str) -> Receipt:
    """An empty receipt for work that was put in submitted/ some other way."""
    return receipt_in(course.records(assignment, student) / "receipt.json")


def receipt_in(path: Path) -> Receipt:
    stored_format(path, known=1)
    try:
        return Receipt.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return Receipt()
    except ValidationError as error:
        raise RefcellError(f"{path} is damaged: {error.errors()[0]['msg']}.") from None


def amend_receipt(course: Course, assignment: str, student: str, **changes: object) -> None:
    """Changes these fields of the attempt that counts, and brings its timestamp.txt into line."""
    folder = course.submitted(assignment, student)
    receipt = read_receipt(course, assignment, student).with_timestamp_in(folder)
    receipt = receipt.model_copy(update=changes).stamped_in(folder, course.settings)
    write_receipt(course, assignment, student, receipt)


def write_receipt(course: Course, assignment: str, student: str, receipt: Receipt) -> None:
    path = course.records(assignment, student) / "receipt.json"
    write_atomically(path, receipt.model_dump_json(indent=1))


def read_timestamp(folder: Path) -> datetime | None:
    """The time in a submission's timestamp.txt, in UTC. None if it is absent or unreadable.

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
