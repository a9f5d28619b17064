"""The history of the marks: what one entry holds, and what entries mean for a score."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from refcell.gradebook.rows import TypedMark
from refcell.grading.result import Result
from refcell.wording.message import Message, message


class Cause(StrEnum):
    """Why a mark changed. wording/cause.toml has the words for each."""

    GRADED = "graded"  # for the first time
    RESUBMITTED = "resubmitted"
    PART_ADDED = "part-added"
    KEY = "key"
    CHECKER = "checker"
    KEY_AND_CHECKER = "key-and-checker"
    POINTS = "points"
    EXECUTED_AGAIN = "executed-again"
    RESCALED = "rescaled"
    SET_ASIDE = "set-aside"
    RESTORED = "restored"
    DROPPED = "dropped"
    RUBRIC = "rubric"  # an item was edited at the desk
    DECLARED_RUBRIC = "declared-rubric"  # or in solutions/
    TYPED = "typed"  # by a named person, through the store
    NBGRADER = "nbgrader"  # by any other program, which in practice is Formgrader or nbgrader

    @property
    def message(self) -> Message:
        return message(f"cause.{self}")


_NOT_REGRADING = Cause.GRADED, Cause.TYPED, Cause.RUBRIC, Cause.NBGRADER


@dataclass(frozen=True)
class MarkChange:
    """One entry in the history."""

    number: int  # later entries have larger numbers
    time: datetime
    student: str
    part: str
    field: str  # `automatic`, or one of TypedMark's
    before: float | str | None
    after: float | str | None
    cause: Cause
    person: str  # empty unless it was done at the desk
    reason: str  # as that person gave it


@dataclass(frozen=True)
class ScoreChange:
    """What regrading did to one part's score. None stands for no score."""

    student: str
    part: str
    before: float | None
    after: float | None
    causes: list[Cause]

    @property
    def message(self) -> Message:
        before, after = (
            "no score" if score is None else f"{round(score, 4):g}"
            for score in (self.before, self.after)
        )
        why = [cause.message for cause in self.causes]
        return message("remark.score-changed", part=self.part, before=before, after=after, why=why)


def why_regraded(part: str, old: Result | None, new: Result) -> Cause:
    """The cause to record if the part's automatic points differ between these results."""
    if old is None:
        return Cause.GRADED
    if part not in old.parts:
        return Cause.PART_ADDED
    if old.inputs.files != new.inputs.files:
        return Cause.RESUBMITTED
    was, now = old.parts[part], new.parts[part]
    if was.credit == now.credit:
        return Cause.POINTS
    if was.key != now.key:
        return Cause.KEY if was.checker == now.checker else Cause.KEY_AND_CHECKER
    return Cause.EXECUTED_AGAIN if was.checker == now.checker else Cause.CHECKER


def score_changes(
    history: Iterable[MarkChange], values_now: Callable[[str, str], dict[str, Any]]
) -> Iterator[ScoreChange]:
    """The net effect of regrading in these entries, by student and part.

    `values_now` gives a student's present `automatic`, `points` and `extra_credit` for a part.
    A change to automatic points that a typed mark overrides is no change of score.
    """
    regraded = defaultdict(list)
    for change in history:
        by_regrading = change.cause not in _NOT_REGRADING
        if by_regrading and change.field not in ("comment", "ticks"):
            regraded[change.student, change.part].append(change)
    for (student, part), changes in sorted(regraded.items()):
        now = values_now(student, part)
        before = _score(now | {change.field: change.before for change in reversed(changes)})
        after = _score(now | {change.field: change.after for change in changes})
        if before != after:
            causes = list(dict.fromkeys(change.cause for change in changes))
            yield ScoreChange(student, part, before, after, causes)


def _score(values: dict[str, Any]) -> float | None:
    mark = TypedMark(values.get("points"), values.get("extra_credit"))
    return mark.total(values.get("automatic"))
