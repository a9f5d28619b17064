"""What the store reads out of the gradebook, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

from refcell.gradebook.rubric import Rubric, Ticks
from refcell.grading.outline import Outline
from refcell.grading.result import Result
from refcell.wording.message import Message, message


class StudentRow(NamedTuple):
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""


class TypedMark(NamedTuple):
    """What a marker has entered for one part."""

    points: float | None = None  # in place of the automatic ones
    extra_credit: float | None = None
    comment: str | None = None
    ticks: Ticks | None = None  # the rubric's items behind `points`, if it was marked by those

    def total(self, automatic: float | None) -> float | None:
        """The part's score, given the points that the checker gave. None if it has none yet."""
        points = automatic if self.points is None else self.points
        return None if points is None else points + (self.extra_credit or 0)


@dataclass(frozen=True)
class Attempt:
    """One version of a student's work, as it stood when it last counted."""

    result: Result
    typed: dict[str, TypedMark]
    out_of: dict[str, float]  # each part's points at that time
    accepted: list[Message]
    doubts: dict[str, Message]

    def mark_on(self, part: str, out_of: float) -> TypedMark:
        """What was typed for a part, with the same share of the points that it has today."""
        mark, then = self.typed.get(part, TypedMark()), self.out_of.get(part, out_of)
        if mark.points is None or then == out_of:
            return mark
        return mark._replace(points=round(mark.points * out_of / then, 6) if then else None)


@dataclass(frozen=True)
class StoredSubmission:
    """One student's submission: the grader's result, and what people have added to it."""

    result: Result | None = None  # None until refcell has graded it
    typed: dict[str, TypedMark] = field(default_factory=dict)  # by part
    accepted: list[Message] = field(default_factory=list)  # reasons for review that are dealt with
    set_aside: list[Message] = field(default_factory=list)  # marks on work since replaced
    extension: timedelta = timedelta()  # as granted through nbgrader
    doubts: dict[str, Message] = field(default_factory=dict)  # about typed marks, by part
    others: list[Attempt] = field(default_factory=list)  # the last to have counted comes first
    format_1_files: str = ""  # the digest of the files that release 0.1 graded, if it did
    rubrics: Mapping[str, Rubric] = field(default_factory=dict)  # the assignment's, by part

    @property
    def cell_comments(self) -> dict[str, str]:
        """By cell, what was typed in Formgrader's boxes that belong to no part."""
        parts = self.result.parts if self.result else {}
        others = ((cell, mark.comment) for cell, mark in self.typed.items() if cell not in parts)
        return {cell: comment for cell, comment in others if comment}

    @property
    def results(self) -> list[Result]:
        """That of every graded attempt, starting with the one that counts."""
        return [*filter(None, [self.result]), *(each.result for each in self.others)]

    @property
    def what_changed(self) -> Message | None:
        """A remark on the answers that differ from those of the attempt that counted before."""
        if not self.result or not self.others:
            return None
        if parts := self.result.parts_changed_from(self.others[0].result):
            return message("remark.parts-changed", parts=parts)
        return message("remark.no-part-changed")

    def ticks_on(self, part: str, out_of: float) -> Ticks | None:
        """The part's ticks, unless another mark has been typed over them."""
        mark, rubric = self.typed.get(part, TypedMark()), self.rubrics.get(part, Rubric())
        return mark.ticks if rubric.explains(mark.ticks, mark.points, out_of) else None

    def as_attempt(self, outline: Outline) -> Attempt:
        assert self.result
        return Attempt(self.result, self.typed, outline.points, self.accepted, self.doubts)
