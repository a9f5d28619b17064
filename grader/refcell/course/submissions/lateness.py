"""When a submission came in, and what lateness costs it."""

import math
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

from refcell.course.assignment import CourseAssignment
from refcell.course.submissions.receipt import TIMESTAMP_FILE, Receipt, read_receipt
from refcell.course.submissions.shelf import Shelf
from refcell.course.submissions.students import Students
from refcell.gradebook.rows import StoredSubmission
from refcell.grading.acceptance import unaccepted
from refcell.grading.result import FIRST_CHECKER
from refcell.lms.systems import system_named
from refcell.wording.message import Message, message

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Lateness:
    submitted_at: datetime | None = None
    days: int | None = 0  # None if nothing says how late it is
    penalty: float = 0.0  # in points
    remarks: list[Message] = field(default_factory=list)
    reviews: list[Message] = field(default_factory=list)  # what a person has yet to settle
    waived: bool = False
    seconds: float = 0.0  # after the deadline, which is what nbgrader's plug-in asks for


def days_late(submitted_at: datetime, deadline: datetime, zone: tzinfo) -> int:
    """The days begun since a deadline, which includes its minute.

    They are counted on the course's clocks, so a day on which those change is still one day.
    """
    came, due = (each.replace(second=0, microsecond=0) for each in (submitted_at, deadline))
    if came.astimezone(UTC) <= due.astimezone(UTC):
        return 0
    came, due = (each.astimezone(zone).replace(tzinfo=None) for each in (came, due))
    return max(1, math.ceil((came - due) / _DAY))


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

    def lateness(self, student: str, stored: StoredSubmission, grading: bool = False) -> Lateness:
        """That of the attempt that counts. `grading` says that it is about to be graded."""
        assignment = self.assignment
        receipt = read_receipt(assignment.course, assignment.name, student)
        late = self.of_attempt(student, stored, assignment.submitted(student), receipt)
        if not receipt.stamp and stored.format_1_files == assignment.files_digest(student):
            is_regraded = grading or not stored.result or stored.result.checker != FIRST_CHECKER
            late = self._as_in_format_1(student, stored, receipt, late, is_regraded)
        if unaccepted(late.reviews, [*stored.accepted, *receipt.accepted]) != late.reviews:
            late = replace(late, reviews=[], waived=not late.penalty)
        if doubt := self._other_attempt(student, stored, receipt, late):
            late = replace(late, reviews=[*late.reviews, doubt])
        return late

    def of_attempt(
        self, student: str, stored: StoredSubmission, folder: Path, receipt: Receipt
    ) -> Lateness:
        """That of the work in `folder`, taken by itself."""
        receipt = receipt.with_timestamp_in(folder)
        submitted_at = receipt.submitted_at(self.assignment.course.settings)
        deadline = self._deadline(student, stored)
        if receipt.days_late is not None:
            days = 0 if student in self.extensions else receipt.days_late
            late = self._charged(student, submitted_at, days)
        elif submitted_at is None:
            late = self._with_no_time(student, folder, receipt, deadline)
        elif deadline:
            zone = self.assignment.course.settings.timezone
            late = self._charged(student, submitted_at, days_late(submitted_at, deadline, zone))
            late = replace(late, seconds=late.seconds and (submitted_at - deadline).total_seconds())
        else:
            review = message("late.no-due-date", assignment=self.assignment.name)
            late = Lateness(submitted_at, reviews=[review] if self.percent_per_day else [])
        if receipt.waived:
            late = replace(late, penalty=0.0, reviews=[], waived=late.days != 0)
        if receipt.time_from is not None and (deadline or late.days):
            late = replace(late, remarks=[*late.remarks, message("late.time-inherited")])
        return late

    def _deadline(self, student: str, stored: StoredSubmission) -> datetime | None:
        return self.extensions.get(student) or (self.due and self.due + stored.extension)

    def _charged(self, student: str, submitted_at: datetime | None, days: int) -> Lateness:
        """Each day costs a share of the maximum score."""
        if not days:
            return Lateness(submitted_at)
        share = min(1, days * self.percent_per_day / 100)
        penalty = round(share * sum(self.assignment.outline.points.values()), 4)
        doubts = []
        if share and self.unclaimed and student not in self.extensions:
            doubts.append(message("late.unclaimed-extension", name=self.unclaimed[0]))
        remarks, seconds = [message("late.days", days=days)], (days * _DAY).total_seconds()
        return Lateness(submitted_at, days, penalty, remarks, doubts, seconds=seconds)

    def _with_no_time(
        self, student: str, folder: Path, receipt: Receipt, deadline: datetime | None
    ) -> Lateness:
        """Work with no time is remarked on, or waits for one, unless it is surely on time."""
        system = system_named(receipt.timed_by)
        if student in self.extensions:
            return Lateness()
        if (folder / TIMESTAMP_FILE).exists():
            why = message("late.unreadable-time")
        elif receipt.marked_late:
            why = message("late.marked-late")
        elif system.times_come_separately and self.percent_per_day:
            review = message("late.worksheet-needed", system=system.title)
            return Lateness(days=None, reviews=[review])
        elif not deadline or system.marks_late_work:
            return Lateness()
        elif not receipt.collected:  # the instructor put it in submitted/ by hand
            return Lateness(days=None, remarks=[_NO_TIME])
        elif receipt.collected <= deadline:
            return Lateness()
        else:
            why = _NO_TIME
        if not self.percent_per_day:
            return Lateness(days=None, remarks=[why])
        name = self.assignment.name
        review = message("late.time-needed", why=why, assignment=name, student=student)
        return Lateness(days=None, reviews=[review])

    def _as_in_format_1(
        self,
        student: str,
        stored: StoredSubmission,
        receipt: Receipt,
        late: Lateness,
        is_regraded: bool,
    ) -> Lateness:
        """An upgrade reopens no grade and lowers none, and only `grade` may raise one.

        Release 0.1 took work with no time to be on time, and counted spans of 24 hours.
        """
        if _NO_TIME in late.remarks:
            return Lateness()
        deadline = self._deadline(student, stored)
        if not late.submitted_at or not deadline or receipt.waived or receipt.days_late is not None:
            return late
        days = max(0, math.ceil((late.submitted_at - deadline) / _DAY))
        days = min(days, late.days or 0) if is_regraded else days
        return self._charged(student, late.submitted_at, days)

    def _other_attempt(
        self, student: str, stored: StoredSubmission, receipt: Receipt, late: Lateness
    ) -> Message | None:
        """Why a person should say which attempt counts, if the latest may not be the one."""
        if receipt.chosen or not receipt.collected:
            return None
        shelf = Shelf(self.assignment.course, self.assignment.name, student)
        is_late = not late.waived and (late.days or (late.days is None and receipt.marked_late))
        for number, kept in reversed(shelf.receipts().items()):
            values = {"number": number, "assignment": self.assignment.name, "student": student}
            if kept.chosen:
                return message("late.displaced-choice", **values)
            if is_late:
                other = self.of_attempt(student, stored, shelf.folder(number), kept)
                was_late = other.days or (other.days is None and kept.marked_late)
                if other.waived or not was_late or (other.days and other.penalty < late.penalty):
                    return message("late.displaced", **values)
        return None


_NO_TIME = Message("late.no-time")
