"""What the store reads out of the gradebook, as plain values."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import NamedTuple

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

    def total(self, automatic: float | None) -> float | None:
        """The part's score, given the points that the checker gave. None if it has none yet."""
        points = automatic if self.points is None else self.points
        return None if points is None else points + (self.extra_credit or 0)


@dataclass(frozen=True)
class StoredSubmission:
    """One student's submission: the grader's result, and what people have added to it."""

    result: Result | None = None  # None until refcell has graded it
    typed: dict[str, TypedMark] = field(default_factory=dict)  # by part
    accepted: list[Message] = field(default_factory=list)  # reasons for review that are dealt with
    set_aside: list[Message] = field(default_factory=list)  # marks on work since replaced
    extension: timedelta = timedelta()  # as granted through nbgrader

    @property
    def comment(self) -> str:
        """What was typed in Formgrader's boxes that belong to no part, such as its first."""
        return "\n".join(mark.comment or "" for cell, mark in self.typed.items() if "-" in cell)

    def with_result(self, new: Result) -> "StoredSubmission":
        """The submission once `new` is saved.

        A resubmission ends every acceptance, and sets aside the marks on parts that changed.
        """
        old = self.result
        if old is None or old.inputs.files == new.inputs.files:
            return replace(self, result=new)
        everything = old.failures or old.student != new.student
        changed = [
            part
            for part in sorted(self.typed.keys() & old.parts.keys() & new.parts.keys())
            if everything or old.parts[part].work != new.parts[part].work
        ]
        return replace(
            self,
            result=new,
            typed={part: mark for part, mark in self.typed.items() if part not in changed},
            accepted=[],
            set_aside=[*self.set_aside, *(_set_aside(part, self.typed[part]) for part in changed)],
        )


def _set_aside(part: str, mark: TypedMark) -> Message:
    given = zip(("remark.mark", "remark.extra-credit", "remark.comment"), mark, strict=True)
    marks = [message(code, value=value) for code, value in given if value is not None]
    return message("remark.set-aside", part=part, marks=marks)
