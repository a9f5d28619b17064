"""Saves what markers decide, unless the answer or its mark has changed since they saw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from refcell.course.assignment import CourseAssignment
from refcell.errors import RefcellError
from refcell.files import digest
from refcell.gradebook.carrying import described
from refcell.gradebook.marking_store import MarkingStore
from refcell.gradebook.rows import StoredSubmission, TypedMark
from refcell.gradebook.rubric import Rubric, Ticks
from refcell.grading.result import Result
from refcell.wording.message import Message, message

LONGEST_COMMENT = 20_000


class Marking(BaseModel):
    """A mark as the page has it: ticks, or else points, or neither. It outlives a rubric's edit."""

    ticks: list[str] | None = None
    offered: list[str] = []  # the items that there were to tick
    adjustment: FiniteFloat = 0  # points on top of the ticks
    points: FiniteFloat | None = None
    comment: Annotated[str, Field(max_length=LONGEST_COMMENT)] = ""

    @classmethod
    def of(cls, stored: StoredSubmission, part: str, out_of: float) -> "Marking":
        typed = stored.typed.get(part, TypedMark())
        if ticks := stored.ticks_on(part, out_of):
            points = round(ticks.adjustment * out_of, 4)
            found = cls(ticks=list(ticks.items), offered=list(ticks.offered), adjustment=points)
        else:
            found = cls(points=typed.points)
        return found.model_copy(update={"comment": typed.comment or ""})

    def typed(self, rubric: Rubric, out_of: float) -> TypedMark:
        comment = self.comment.strip() or None
        if self.ticks is None:
            return TypedMark(self.points, None, comment)
        share = round(self.adjustment, 4) / out_of if out_of else 0
        ticks = Ticks(tuple(sorted(set(self.ticks))), tuple(sorted(self.offered)), share)
        return TypedMark(rubric.points(ticks, out_of), None, comment, ticks)


class Change(BaseModel):
    student: str = ""  # a split file has none, and names the answer alone
    part: str
    answer: str  # its `answer_key`
    was: Marking  # as the marker saw it
    mark: Marking
    reason: Annotated[str, Field(max_length=LONGEST_COMMENT)] = ""


@dataclass(frozen=True)
class Refusal:
    change: Change
    why: Message
    now: Marking | None = None  # in a clash, the mark that it has


def answer_key(student: str, part: str, result: Result) -> str:
    """Names an answer for as long as it stays the same. The student cannot be told from it."""
    return digest(map(str.encode, [student, part, result.answer_to(part)]))


def save(assignment: CourseAssignment, person: str, changes: list[Change]) -> dict[str, object]:
    """Saves each change that is not refused. Saving one twice does no harm.

    Returns the refusals of the others, by their answers' keys.
    """
    with assignment.open_gradebook() as book, book.all_or_nothing():
        refused: dict[str, object] = {
            each.change.answer: {"why": str(each.why), "now": each.now}
            for each in refusals(assignment, book, changes)
        }
        for change in changes:
            if change.answer not in refused:
                _write(assignment, book, change, person)
    return refused


def write_or_raise(
    assignment: CourseAssignment, book: MarkingStore, changes: Sequence[Change], person: str
) -> int:
    """For a step in a larger transaction. Returns how many marks are now different."""
    for each in refusals(assignment, book, changes):
        raise RefcellError(f"{each.change.student}, `{each.change.part}`: {each.why}")
    return sum(_write(assignment, book, change, person) for change in changes)


def refusals(
    assignment: CourseAssignment, book: MarkingStore, changes: Sequence[Change]
) -> list[Refusal]:
    return [each for change in changes if (each := _refusal(assignment, book, change))]


def _write(assignment: CourseAssignment, book: MarkingStore, change: Change, person: str) -> bool:
    """Extra credit, which only Formgrader gives, stays as it is."""
    name, student, part = assignment.name, change.student, change.part
    stored = book.submissions(name, student)[student]
    mark = change.mark.typed(stored.rubrics.get(part, Rubric()), assignment.outline.points[part])
    before = stored.typed.get(part, TypedMark())
    mark = mark._replace(extra_credit=before.extra_credit)
    book.save_mark(name, student, part, mark, person, change.reason)
    return mark != before


def _refusal(assignment: CourseAssignment, book: MarkingStore, change: Change) -> Refusal | None:
    name, student, part = assignment.name, change.student, change.part

    def because(code: str, **values: object) -> Refusal:
        return Refusal(change, message(code, **values))

    stored = book.submissions(name, student).get(student) if student else None
    out_of = assignment.outline.points.get(part)
    if out_of is None or not stored or not stored.result or part not in stored.result.parts:
        return because("desk.no-such-answer", part=part)
    if out_of != book.registered_points(name).get(part):
        return because("desk.points-changed", assignment=name, part=part)
    if answer_key(student, part, stored.result) != change.answer:
        return because("desk.answer-changed")
    rubric = stored.rubrics.get(part, Rubric())
    if set(change.mark.ticks or ()) - {item.id for item in rubric.items}:
        return because("desk.unknown-item", part=part)
    if not 0 <= (change.mark.points or 0) <= out_of:
        return because("desk.out-of-range", part=part, out_of=out_of, points=change.mark.points)
    now = Marking.of(stored, part, out_of)
    typed = now.typed(rubric, out_of)
    if typed in (change.was.typed(rubric, out_of), change.mark.typed(rubric, out_of)):
        return None
    last = [each for each in book.history(name, student) if each.part == part][-1:]
    person = next((each.person for each in last if each.person), None)
    who = message("desk.by-person", name=person) if person else message("desk.by-other")
    marks = described(typed) or [message("desk.no-mark")]
    return Refusal(change, message("desk.clash", who=who, marks=marks), now)
