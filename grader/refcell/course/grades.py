"""Where each student stands on an assignment: the one source for exports, reports and feedback."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from refcell.answers.verdict import Verdict
from refcell.course.folder import Course
from refcell.course.lateness import Lateness, lateness, read_extensions
from refcell.gradebook.store import (
    Entry,
    auto_points,
    open_gradebook,
    read_due,
    read_entries,
)
from refcell.grading.freshness import is_current, stamp_of
from refcell.grading.plan import GradingPlan


@dataclass(frozen=True)
class Mark:
    number: int  # as the students saw it, whatever has been dropped since
    title: str
    written: bool
    reread: str
    max_points: float
    points: float | None = None
    verdict: Verdict | None = None
    comment: str = ""


@dataclass(frozen=True)
class StudentGrade:
    student_id: str
    first_name: str
    last_name: str
    email: str
    lms_user_id: str
    status: str  # graded, needs-review, failed or missing
    marks: dict[str, Mark]
    pending: bool = False  # submitted, but new or changed since it was graded
    auto_score: float | None = None
    late_penalty: float = 0.0
    submitted_at: datetime | None = None
    reviews: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # for the instructor; they hold nothing up

    @property
    def auto_max(self) -> float:
        return sum(mark.max_points for mark in self.marks.values() if not mark.written)

    @property
    def max_score(self) -> float:
        return sum(mark.max_points for mark in self.marks.values())

    @property
    def unmarked(self) -> list[str]:
        if self.pending or self.status in ("missing", "failed"):
            return []
        return [part for part, mark in self.marks.items() if mark.points is None]

    @property
    def score_so_far(self) -> float:
        earned = sum(mark.points or 0 for mark in self.marks.values())
        return round(max(0, earned - self.late_penalty), 4)

    @property
    def score(self) -> float | None:
        """None until it is final, so that no unfinished total passes for a grade."""
        return self.score_so_far if self.status == "graded" and not self.unmarked else None

    @property
    def notes(self) -> list[str]:
        waiting = [f"Not marked yet: {', '.join(self.unmarked)}."] if self.unmarked else []
        return [*self.reviews, *waiting, *self.remarks, *self.repairs]


def standings(course: Course, assignment: str) -> list[StudentGrade]:
    return standings_of(GradingPlan.read(course, assignment))


def standings_of(plan: GradingPlan, only: str | None = None) -> list[StudentGrade]:
    with open_gradebook(plan.course) as book:
        query = "SELECT id, first_name, last_name, email, lms_user_id FROM student"
        people = {row[0]: [value or "" for value in row] for row in book.execute(query)}
        entries = read_entries(book, plan.name, only)
        due = read_due(book, plan.name)
    submitted = set(plan.course.submitters(plan.name))
    users = defaultdict(list)
    for student in sorted(submitted & entries.keys()):
        if result := entries[student].result:
            users[result.student].append(student)
    extensions = read_extensions(plan)
    found = []
    for student in [only] if only else sorted(people.keys() | submitted):
        person, entry = people.get(student, [student, "", "", "", ""]), entries.get(student)
        if student not in submitted:
            found.append(_standing(person, "missing", _marks(plan, None)))
            continue
        late = lateness(plan, student, due, entry.extension if entry else timedelta(), extensions)
        found.append(_submitted(plan, person, entry, late, users))
    return found


def _standing(person: list[str], status: str, marks: dict[str, Mark], **rest: Any) -> StudentGrade:
    student_id, first_name, last_name, email, lms_user_id = person
    return StudentGrade(
        student_id, first_name, last_name, email, lms_user_id, status, marks, **rest
    )


def _submitted(
    plan: GradingPlan,
    person: list[str],
    entry: Entry | None,
    late: Lateness,
    users: dict[str, list[str]],
) -> StudentGrade:
    result = entry and entry.result
    if not result or not is_current(plan, result, stamp_of(plan, person[0])):
        what = "Changed since it was graded" if result else "Not graded yet"
        reviews = [f"{what}: run `refcell grade {plan.name}`."]
        return _standing(person, "needs-review", _marks(plan, None), pending=True, reviews=reviews)
    concerns = filter(None, [*result.concerns, late.review])
    reviews = [concern for concern in concerns if concern not in result.accepted]
    remarks = [*filter(None, [late.note]), *result.set_aside]
    if late.review in result.accepted and not late.penalty:
        remarks.append("Accepted with no late penalty.")
    if plan.paper.personal and not result.failure:
        others = [other for other in users[result.student][:6] if other != person[0]]
        if not result.student:
            remarks.append("The notebook's student id is empty.")
        elif others:
            remarks.append(f"Its id, `{result.student}`, is also used by {', '.join(others)}.")
    marks = _marks(plan, entry)
    auto = [auto_points(plan, result, part) for part, mark in marks.items() if not mark.written]
    return _standing(
        person,
        "failed" if result.failure in reviews else "needs-review" if reviews else "graded",
        marks,
        auto_score=None if result.failure else round(sum(points or 0 for points in auto), 4),
        late_penalty=late.penalty,
        submitted_at=late.submitted_at,
        reviews=reviews,
        repairs=result.repairs,
        remarks=remarks,
    )


def _marks(plan: GradingPlan, entry: Entry | None) -> dict[str, Mark]:
    marks = {}
    for part, question in plan.paper.questions.items():
        number = list(plan.released.questions).index(part) + 1
        about = number, question.title, question.written, plan.exercise_set.exercises[part].reread
        if not entry or not entry.result:
            marks[part] = Mark(*about, question.points)
            continue
        points = entry.manual.get(part, auto_points(plan, entry.result, part))
        if points is None and entry.result.failure in entry.result.accepted:
            points = 0
        if points is not None:
            points += entry.extra.get(part, 0)
        verdict = entry.result.parts[part].verdict
        marks[part] = Mark(*about, question.points, points, verdict, entry.comments.get(part, ""))
    return marks
