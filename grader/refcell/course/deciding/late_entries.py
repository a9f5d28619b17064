"""Records what the instructor says about lateness, for one student or for many."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from refcell.course.assignment import CourseAssignment
from refcell.course.batch.grade import refresh_grades
from refcell.course.folder import Course
from refcell.course.grades import student_grades
from refcell.course.submissions.receipt import amend_receipt, read_receipt
from refcell.course.submissions.students import Students
from refcell.errors import RefcellError, unknown
from refcell.gradebook.student_grade import StudentGrade
from refcell.lms.times import read_time
from refcell.sheets.sheet import Row, Sheet, read_sheet

TIME_FORMAT = "Write the time as in 2027-02-03 22:15, on a 24-hour clock."
# A file's columns, as `Sheet.titles` has them. The first that it has is used.
_STUDENT_TITLES = ("studentid", "id", "username", "login", "email", "student", "name", "fullname")
_TIME_TITLES = ("time", "submitted", "submittedat", "timestamp")
_DAYS_TITLES = ("days", "dayslate", "latedays")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d.*")
_ENDS_WITH_CLOCK = re.compile(r"(?i).*[\w,] \d\d?:\d\d(:\d\d)? ?([ap]\.? ?m\.?)?")


@dataclass(frozen=True)
class Entry:
    """One of a time, a number of days and a waiver. With none, it undoes what was entered."""

    student: str  # as typed
    time: datetime | None = None  # with no zone, it is in the course's
    days: int | None = None
    waived: bool = False
    where: str = ""  # the file and line that it came from, to go before an error


def enter(
    course: Course, name: str, entries: Sequence[Entry], force: bool = False
) -> list[StudentGrade]:
    """Records all of the entries, or none if one is bad. `force` overrules the LMS's times."""
    assignment, students = CourseAssignment(course, name), Students.read(course)
    submitters = course.submitters(name)
    if not submitters:
        raise RefcellError(f"There are no submissions of {name} yet.")
    extended = set(map(students.id_of, assignment.settings.extensions))
    changes: dict[str, dict[str, object]] = {}
    for entry in entries:
        student = students.id_of(entry.student)
        try:
            if student not in submitters:
                raise unknown(f"submission of {name} from", entry.student, submitters)
            if entry.days and student in extended:
                raise RefcellError(f"{student} has an extension, so give the time and not days.")
            if not force and (entry.time or entry.days is not None):
                _refuse_to_overrule(course, name, student)
            if changes.setdefault(student, _changes(entry)) != _changes(entry):
                raise RefcellError(f"{student} is there twice, with different entries.")
        except RefcellError as error:
            raise RefcellError(f"{entry.where}{error}") from None
    for student, change in changes.items():
        amend_receipt(course, name, student, **change)
    only = next(iter(changes)) if len(changes) == 1 else None
    return [each for each in refresh_grades(assignment, only) if each.student_id in changes]


def _changes(entry: Entry) -> dict[str, object]:
    if entry.waived:
        return {"waived": True}
    return {"given": entry.time, "days_late": entry.days, "waived": False, "accepted": []}


def _refuse_to_overrule(course: Course, name: str, student: str) -> None:
    receipt, settings = read_receipt(course, name, student), course.settings
    if receipt.time and not receipt.given and receipt.time_from is None:
        known = settings.in_utc(receipt.time).astimezone(settings.timezone)
        raise RefcellError(
            f"{student}'s work came with its time, {known:%Y-%m-%d %H:%M}. "
            "To excuse it, give an extension or --waive. If that time is wrong, add --force."
        )


def late_work(course: Course, name: str) -> list[StudentGrade]:
    """The grades that have anything to say about lateness."""
    return [
        each
        for each in student_grades(CourseAssignment(course, name))
        if any(note.code.startswith("late.") for note in [*each.reviews, *each.remarks])
    ]


def waiting_students(course: Course, name: str) -> list[str]:
    """Those whose graded work waits for somebody to say when it came in."""
    codes = "late.time-needed", "late.worksheet-needed"
    grades = late_work(course, name)
    found = [each.student_id for each in grades if any(it.code in codes for it in each.reviews)]
    if not found:
        raise RefcellError(f"No graded work on {name} is waiting for its time.")
    return found


def names_and_time(words: Sequence[str]) -> tuple[list[str], datetime | None]:
    """Splits a command's words into students, and the time that may follow them."""
    for at, word in enumerate(words):
        if re.match(r"\d{4}-\d\d?-\d\d?\b", word):
            return list(words[:at]), typed_time(" ".join(words[at:]))
    return list(words), None


def read_entries(path: Path) -> list[Entry]:
    """The rows of a CSV file. A row with neither a time nor days is passed over."""
    sheet = read_sheet(path)
    who, time, days = (
        next((title for title in titles if title in sheet.titles), None)
        for titles in (_STUDENT_TITLES, _TIME_TITLES, _DAYS_TITLES)
    )
    if not who or not (time or days):
        raise sheet.error(
            sheet.header, "it needs a column `student`, and a column `time` or `days`."
        )
    if twice := [title for title in (who, time, days) if title and sheet.titles.count(title) > 1]:
        raise sheet.error(sheet.header, f"there are two columns called `{twice[0]}`.")
    entries = []
    for row in sheet.rows:
        cells = [sheet.cell_titled(row, title) if title else "" for title in (who, time, days)]
        if any(cells[1:]):
            entries.append(_entry(sheet, row, *cells))
    if not entries:
        raise RefcellError(f"{path} gives nobody a time or a number of days.")
    return entries


def _entry(sheet: Sheet, row: Row, student: str, time: str, days: str) -> Entry:
    where = str(sheet.error(row, ""))
    if not student:
        raise sheet.error(row, "it names no student.")
    if time and days:
        raise sheet.error(row, "it has both a time and days. Give one of them.")
    if (time or days).casefold() in ("waive", "waived"):
        return Entry(student, waived=True, where=where)
    if time:
        return Entry(
            student, time=typed_time(time, f"{where}{time!r} is not a clear time. "), where=where
        )
    if not (whole := re.fullmatch(r"(\d{1,3})(?:[.,]00?)?", days)):
        raise sheet.error(row, f"{days!r} is not a whole number of days, or `waive`.")
    return Entry(student, days=int(whole[1]), where=where)


def typed_time(text: str, problem: str = "") -> datetime:
    """The year comes first or the month is a word. A zone must be an offset, not a name."""
    text = " ".join(re.sub(r"^(\d{4})[/.-](\d\d?)[/.-]", r"\1-\2-", text).split())
    text = re.sub(r"(?<=[- ])(\d)(?=[- :])", r"0\1", text)
    try:
        if _ISO_TIME.fullmatch(text):
            return datetime.fromisoformat(text)
    except ValueError:
        pass  # it may have AM or PM
    if _ENDS_WITH_CLOCK.fullmatch(text) and (moment := read_time(text)):
        return moment
    raise RefcellError(f"{problem}{TIME_FORMAT}")
