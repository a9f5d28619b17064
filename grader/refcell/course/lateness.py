"""When a submission came in, and what lateness costs it."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from refcell.course.assignment import CourseAssignment
from refcell.course.collecting.receipt import read_receipt, read_timestamp
from refcell.course.collecting.students import Students
from refcell.lms.systems import system_named
from refcell.wording.message import Message, message


@dataclass(frozen=True)
class Lateness:
    submitted_at: datetime | None = None
    penalty: float = 0.0  # in points
    remark: Message | None = None
    review: Message | None = None  # why a person has to settle it


class Deadlines:
    """An assignment's due date and extensions. Those in the settings override nbgrader's."""

    def __init__(self, assignment: CourseAssignment, nbgrader_due: datetime | None) -> None:
        self.assignment, settings = assignment, assignment.settings
        in_utc = assignment.course.settings.in_utc
        self.due = in_utc(settings.due) if settings.due else nbgrader_due
        self.percent_per_day = settings.late_percent_per_day
        self.extensions: dict[str, datetime] = {}  # by student id
        self.unclaimed: list[str] = []  # extensions whose names fit no student, or several
        if settings.extensions:
            students = Students.read(assignment.course)
            for name, until in settings.extensions.items():
                self.extensions[students.id_of(name)] = in_utc(until)
            self.unclaimed = [name for name in self.extensions if name not in students.people]

    def lateness(self, student: str, nbgrader_extension: timedelta) -> Lateness:
        """Each day begun after the student's deadline costs a share of the maximum score."""
        extension = self.extensions.get(student)
        deadline = extension or (self.due and self.due + nbgrader_extension)
        submitted_at = read_timestamp(self.assignment.submitted(student))
        if submitted_at is None:
            return Lateness() if extension else self._with_no_time(student)
        if deadline is None and self.percent_per_day:
            review = message("late.no-due-date", assignment=self.assignment.name)
            return Lateness(submitted_at, review=review)
        if deadline is None or submitted_at <= deadline:
            return Lateness(submitted_at)
        days = math.ceil((submitted_at - deadline) / timedelta(days=1))
        share = min(1, days * self.percent_per_day / 100)
        most = sum(part.points for part in self.assignment.outline.parts.values())
        doubt = None
        if share and self.unclaimed and not extension:
            doubt = message("late.unclaimed-extension", name=self.unclaimed[0])
        return Lateness(
            submitted_at, round(share * most, 4), message("late.days", days=days), doubt
        )

    def _with_no_time(self, student: str) -> Lateness:
        """Work with no time is on time, unless something says otherwise."""
        assignment = self.assignment
        receipt = read_receipt(assignment.course, assignment.name, student)
        system = system_named(receipt.system)
        if (assignment.submitted(student) / "timestamp.txt").exists():
            why = message("late.unreadable-time")
        elif receipt.marked_late:
            why = message("late.marked-late")
        elif system.times_come_separately and self.percent_per_day:
            return Lateness(review=message("late.worksheet-needed", system=system.title))
        else:
            return Lateness()
        if not self.percent_per_day:
            return Lateness(remark=why)
        review = message("late.time-needed", why=why, assignment=assignment.name, student=student)
        return Lateness(review=review)
