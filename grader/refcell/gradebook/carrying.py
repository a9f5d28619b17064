"""What becomes of typed marks and acceptances when a submission is graded again.

A mark belongs to the answer that was marked, and so does an acceptance that names a part. Each
stays while that answer stays, and comes back when it does. Any other acceptance belongs to the
files. Where a typed mark may no longer fit, a doubt is raised for a person.
"""

from collections.abc import Mapping
from dataclasses import replace
from math import isclose

from refcell.gradebook.rows import Attempt, StoredSubmission, TypedMark
from refcell.grading.outline import Outline
from refcell.grading.result import Result
from refcell.wording.message import Message, message

_NOTHING_TYPED = TypedMark()


def with_result(stored: StoredSubmission, new: Result, outline: Outline) -> StoredSubmission:
    """The submission once `new` is saved. The attempt that it displaces is kept, with its marks."""
    if stored.result is None:
        return replace(stored, result=new)
    leaving = stored.as_attempt(outline)
    attempts = [leaving, *stored.others]
    typed = {part: mark for part, mark in stored.typed.items() if part not in new.parts}
    doubts, set_aside = {}, stored.set_aside
    for part in new.parts:
        source = attempt_with_answer(attempts, part, new)
        out_of, mark = outline.parts[part].points, _NOTHING_TYPED
        if source and (mark := source.mark_on(part, out_of)) != _NOTHING_TYPED:
            typed[part] = mark
        doubt = source and _doubt_about_mark(part, source, new)
        if source is not leaving:
            if mark != _NOTHING_TYPED:  # what was said of this part's marks is now out of date
                set_aside = [each for each in set_aside if each.values.get("part") != part]
            elif part in stored.typed:
                set_aside = [*set_aside, _set_aside(part, stored.typed[part])]
            if mark.points is None:
                doubt = _doubt_about_change(part, stored)
        if doubt:
            doubts[part] = doubt
    return replace(
        stored,
        result=new,
        typed=typed,
        accepted=[
            reason
            for each in attempts
            for reason in each.accepted
            if each is _owner(reason, attempts, new)
        ],
        set_aside=set_aside,
        doubts=doubts,
        others=[each for each in attempts if each.result.inputs.files != new.inputs.files],
    )


def attempt_with_answer(attempts: list[Attempt], part: str, result: Result) -> Attempt | None:
    """The first of the attempts that has the same answer to the part as `result` has."""
    having = (each for each in attempts if part in each.result.parts)
    return next((it for it in having if it.result.answer_to(part) == result.answer_to(part)), None)


def open_doubts(stored: StoredSubmission, points: Mapping[str, float]) -> dict[str, Message]:
    """By part, why a person has to look at its mark. `points` are what each is out of."""
    result, found = stored.result, {}
    for part, doubt in stored.doubts.items():
        if not result or part not in points or part not in result.parts:
            continue
        out_of, judged = points[part], result.parts[part]
        typed, now = stored.typed.get(part, _NOTHING_TYPED).points, judged.points(out_of)
        if doubt.code == "mark.answer-changed":
            # With no automatic points, the part waits for a mark in any case.
            if typed is None and (now is not None or result.failures):
                found[part] = doubt
        elif typed is not None and now is not None and _is_same_mark(doubt, typed, out_of):
            as_it_was = doubt.code == "mark.overtaken" and doubt.values["credit"] == judged.credit
            if not as_it_was and not isclose(typed, now, abs_tol=1e-3):
                shown = {"typed": typed, "now": now, "out_of": out_of}
                found[part] = Message(doubt.code, doubt.values | shown)
    return found


def _owner(reason: Message, attempts: list[Attempt], new: Result) -> Attempt | None:
    """The attempt whose acceptance of this reason would hold for `new`."""
    if (part := part_named(reason)) in new.parts:
        return attempt_with_answer(attempts, part, new)
    return next((each for each in attempts if each.result.inputs.files == new.inputs.files), None)


def part_named(reason: Message) -> str:
    """The part that a reason for review is about. Empty if it is about the whole submission."""
    inner = (part_named(each) for each in reason.values.values() if isinstance(each, Message))
    return reason.values.get("part") or next(filter(None, inner), "")


def _doubt_about_mark(part: str, source: Attempt, new: Result) -> Message | None:
    """The doubt about a mark that `source` has on the same answer as `new` has."""
    doubt, typed = source.doubts.get(part), source.typed.get(part, _NOTHING_TYPED).points
    out_of, was, now = source.out_of.get(part), source.result.parts[part], new.parts[part]
    if typed is None or not out_of:
        return doubt
    if doubt and not _is_same_mark(doubt, typed, out_of):
        doubt = None  # a person has typed another since
    resubmitted = source.result.inputs.files != new.inputs.files
    values = {"part": part, "share": typed / out_of}
    # Points taken off a value that the checker accepts were taken off for the code.
    if resubmitted and was.work != now.work and typed < (now.points(out_of) or 0):
        return message("mark.reworked", **values)
    by_upgrade = was.checker != now.checker and was.key == now.key and not resubmitted
    if not doubt and was.credit != now.credit and not by_upgrade:
        return message("mark.overtaken", credit=was.credit, **values)
    return doubt


def _doubt_about_change(part: str, stored: StoredSubmission) -> Message | None:
    """The doubt when the answer to a part gives way to one that nobody has marked."""
    mark, doubt = stored.typed.get(part, _NOTHING_TYPED), stored.doubts.get(part)
    if mark.points is not None or mark.extra_credit:
        return message("mark.answer-changed", part=part, marks=described(mark))
    return doubt if doubt and doubt.code == "mark.answer-changed" else None


def _is_same_mark(doubt: Message, typed: float, out_of: float) -> bool:
    """Whether the doubt was raised about this mark, though its part's points may have changed."""
    share = doubt.values.get("share")
    return share is not None and isclose(share * out_of, typed, abs_tol=1e-4)


def _set_aside(part: str, mark: TypedMark) -> Message:
    return message("remark.set-aside", part=part, marks=described(mark))


def described(mark: TypedMark) -> list[Message]:
    given = zip(("remark.mark", "remark.extra-credit", "remark.comment"), mark, strict=False)
    return [message(code, value=value) for code, value in given if value is not None]
