"""What a marker is told about a student's other attempts, and the marks that those had."""

from collections.abc import Callable
from dataclasses import dataclass

from refcell.feedback.evidence_text import evidence_text
from refcell.gradebook.carrying import attempt_with_answer, described, open_doubts
from refcell.gradebook.rows import StoredSubmission, TypedMark
from refcell.grading.outline import Outline
from refcell.grading.result import Result
from refcell.grading.run import Run, ShownCell
from refcell.grading.same_answers import cells_under
from refcell.wording.message import Message


@dataclass(frozen=True)
class EarlierAnswer:
    marks: list[Message]
    cells: list[ShownCell]  # none if its run is lost
    value: str  # if it has a short form


@dataclass(frozen=True)
class MarkingNotes:
    doubts: list[Message]
    changes: list[Message]
    earlier: dict[str, EarlierAnswer]  # by part, the last other answer to have had a mark


def marking_notes(
    stored: StoredSubmission, outline: Outline, run_of: Callable[[Result], Run | None]
) -> MarkingNotes:
    """`run_of` gives the run of another attempt."""
    assert stored.result
    earlier = {}
    for part, out_of in outline.points.items():
        for each in stored.others:
            mark = each.mark_on(part, out_of)
            differs = each.result.answer_to(part) != stored.result.answer_to(part)
            is_latest = each is attempt_with_answer(stored.others, part, each.result)
            if differs and is_latest and mark != TypedMark():
                earlier[part] = _earlier_answer(part, mark, run_of(each.result))
                break
    doubts = list(open_doubts(stored, outline.points).values())
    return MarkingNotes(doubts, list(filter(None, [stored.what_changed])), earlier)


def _earlier_answer(part: str, mark: TypedMark, run: Run | None) -> EarlierAnswer:
    if not run or part not in run.answers:
        return EarlierAnswer(described(mark), [], "")
    value = evidence_text(run.answers[part].evidence)
    return EarlierAnswer(described(mark), cells_under(part, run), value)
