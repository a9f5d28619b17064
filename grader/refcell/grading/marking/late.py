"""When a submission came in, and what lateness costs it."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from refcell.grading.collecting.receipt import read_receipt, read_timestamp
from refcell.grading.collecting.students import Students
from refcell.grading.scheme import Scheme
from refcell.grading.settings import SETTINGS_FILE


@dataclass(frozen=True)
class Lateness:
    submitted_at: datetime | None = None
    penalty: float = 0.0
    note: str = ""
    review: str = ""


@dataclass(frozen=True)
class Extensions:
    granted: dict[str, datetime]  # by student id
    unclaimed: list[str]  # names that fit no student, or several


def read_extensions(scheme: Scheme) -> Extensions:
    if not scheme.settings.extensions:
        return Extensions({}, [])
    students = Students.read(scheme.course)
    granted = {students.id_of(name): until for name, until in scheme.settings.extensions.items()}
    return Extensions(granted, [name for name in granted if name not in students.people])


def lateness(
    scheme: Scheme, student: str, due: datetime | None, extra: timedelta, extensions: Extensions
) -> Lateness:
    """`due` and `extra` are the gradebook's; the settings file overrides both."""
    course, settings = scheme.course, scheme.settings
    due = course.settings.in_utc(settings.due) if settings.due else due
    until = extensions.granted.get(student)
    deadline = course.settings.in_utc(until) if until else due and due + extra
    submitted_at = read_timestamp(course.submitted(scheme.name, student))
    if submitted_at is None:
        return Lateness() if until else _untimed(scheme, student)
    if deadline is None and settings.late_percent_per_day:
        review = f"`{SETTINGS_FILE}` sets a late penalty for {scheme.name}, but no `due` date."
        return Lateness(submitted_at, review=review)
    if deadline is None or submitted_at <= deadline:
        return Lateness(submitted_at)
    days = math.ceil((submitted_at - deadline) / timedelta(days=1))
    share = min(1, days * settings.late_percent_per_day / 100)
    most = sum(question.points for question in scheme.paper.questions.values())
    note, review = f"Late by {days} day{'s' * (days > 1)}.", ""
    if share and extensions.unclaimed and not until:
        name = extensions.unclaimed[0]
        review = f"Late, and the extension for `{name}` matches no one student. Is it theirs?"
    return Lateness(submitted_at, round(share * most, 4), note, review)


def _untimed(scheme: Scheme, student: str) -> Lateness:
    receipt = read_receipt(scheme.course, scheme.name, student)
    if (scheme.course.submitted(scheme.name, student) / "timestamp.txt").exists():
        note = "The time in its `timestamp.txt` cannot be read."
    elif receipt.marked_late:
        note = "The LMS marks this late, and gives no time."
    elif receipt.system == "moodle" and scheme.settings.late_percent_per_day:
        review = "Moodle's download has no times: give the grading worksheet to `refcell roster`."
        return Lateness(review=review)
    else:
        return Lateness()
    if not scheme.settings.late_percent_per_day:
        return Lateness(note=note)
    command = f"refcell late {scheme.name} {student} YYYY-MM-DD HH:MM"
    return Lateness(review=f"{note} Give it with `{command}`; accepting waives the penalty.")
