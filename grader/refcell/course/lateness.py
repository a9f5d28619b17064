"""When a submission came in, and what lateness costs it."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from refcell.course.collecting.receipt import read_receipt, read_timestamp
from refcell.course.collecting.students import Students
from refcell.course.settings import SETTINGS_FILE
from refcell.grading.plan import GradingPlan
from refcell.lms.systems import system_named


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


def read_extensions(plan: GradingPlan) -> Extensions:
    if not plan.settings.extensions:
        return Extensions({}, [])
    students = Students.read(plan.course)
    granted = {students.id_of(name): until for name, until in plan.settings.extensions.items()}
    return Extensions(granted, [name for name in granted if name not in students.people])


def lateness(
    plan: GradingPlan, student: str, due: datetime | None, extra: timedelta, extensions: Extensions
) -> Lateness:
    """`due` and `extra` are the gradebook's; the settings file overrides both."""
    course, settings = plan.course, plan.settings
    due = course.settings.in_utc(settings.due) if settings.due else due
    until = extensions.granted.get(student)
    deadline = course.settings.in_utc(until) if until else due and due + extra
    submitted_at = read_timestamp(course.submitted(plan.name, student))
    if submitted_at is None:
        return Lateness() if until else _untimed(plan, student)
    if deadline is None and settings.late_percent_per_day:
        review = f"`{SETTINGS_FILE}` sets a late penalty for {plan.name}, but no `due` date."
        return Lateness(submitted_at, review=review)
    if deadline is None or submitted_at <= deadline:
        return Lateness(submitted_at)
    days = math.ceil((submitted_at - deadline) / timedelta(days=1))
    share = min(1, days * settings.late_percent_per_day / 100)
    most = sum(question.points for question in plan.paper.questions.values())
    note, review = f"Late by {days} day{'s' * (days > 1)}.", ""
    if share and extensions.unclaimed and not until:
        name = extensions.unclaimed[0]
        review = f"Late, and the extension for `{name}` matches no one student. Is it theirs?"
    return Lateness(submitted_at, round(share * most, 4), note, review)


def _untimed(plan: GradingPlan, student: str) -> Lateness:
    receipt = read_receipt(plan.course, plan.name, student)
    system = system_named(receipt.system)
    if (plan.course.submitted(plan.name, student) / "timestamp.txt").exists():
        note = "The time in its `timestamp.txt` cannot be read."
    elif receipt.marked_late:
        note = "The LMS marks this late, and gives no time."
    elif system.times_come_separately and plan.settings.late_percent_per_day:
        advice = "give the grading worksheet to `refcell roster`"
        return Lateness(review=f"{system.title}'s download has no times: {advice}.")
    else:
        return Lateness()
    if not plan.settings.late_percent_per_day:
        return Lateness(note=note)
    command = f"refcell late {plan.name} {student} YYYY-MM-DD HH:MM"
    return Lateness(review=f"{note} Give it with `{command}`; accepting waives the penalty.")
