"""When a submission came in, and what lateness costs it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from refcell.core.draw import plain_id
from refcell.grading.collecting.receipt import read_receipt, read_timestamp
from refcell.grading.scheme import Scheme
from refcell.grading.settings import SETTINGS_FILE


@dataclass(frozen=True)
class Lateness:
    submitted_at: datetime | None = None
    penalty: float = 0.0
    note: str = ""
    review: str = ""


def unclaimed_extensions(scheme: Scheme, students: Iterable[str]) -> list[str]:
    known = set(map(plain_id, students))
    return [name for name in scheme.settings.extensions if plain_id(name) not in known]


def lateness(
    scheme: Scheme, student: str, due: datetime | None, extension: timedelta, unclaimed: list[str]
) -> Lateness:
    """`due` and `extension` are the gradebook's; the settings file overrides both."""
    course, settings = scheme.course, scheme.settings
    granted = {plain_id(name): until for name, until in settings.extensions.items()}
    due = course.settings.in_utc(settings.due) if settings.due else due
    until = granted.get(plain_id(student))
    deadline = course.settings.in_utc(until) if until else due and due + extension
    submitted_at = read_timestamp(course.submitted(scheme.name, student))
    if submitted_at is None:
        if until or not read_receipt(course, scheme.name, student).marked_late:
            return Lateness()
        note = "The LMS marks this late, and gives no time."
        if not settings.late_percent_per_day:
            return Lateness(note=note)
        file = f"submitted/{student}/{scheme.name}/timestamp.txt"
        advice = f"Write the time in `{file}`, or give an extension in `{SETTINGS_FILE}`."
        return Lateness(review=f"{note} {advice}")
    if deadline is None or submitted_at <= deadline:
        return Lateness(submitted_at)
    days = math.ceil((submitted_at - deadline) / timedelta(days=1))
    share = min(1, days * settings.late_percent_per_day / 100)
    most = sum(question.points for question in scheme.paper.questions.values())
    note, review = f"Late by {days} day{'s' * (days > 1)}.", ""
    if share and unclaimed and not until:
        review = f"Late, and the extension for `{unclaimed[0]}` matches no student. Is it theirs?"
    return Lateness(submitted_at, round(share * most, 4), note, review)
