"""Chooses between old and new verdicts in a regrade. A checker upgrade alone costs no points."""

from refcell.grading.acceptance import unaccepted
from refcell.grading.result import PartResult, Result
from refcell.grading.run import Run
from refcell.wording.message import Message, message


def verdict_that_stands(part: str, new: PartResult, run: Run, earlier: Result | None) -> PartResult:
    """Chooses between the `new` verdict on a part and the one in the student's `earlier` result.

    The new verdict stands, unless a different checker gave the old one on the same work:

    - If only the checker has changed, the old verdict stands against a lower one, a fault or a
      new reason for review. So an upgrade takes no points away and reopens no grade.
    - If the key or some other part has changed too, nobody can tell which change lowered the
      score. The new verdict stands, and waits for a person.
    """
    if not earlier or not (old := earlier.parts.get(part)):
        return new
    resubmitted = earlier.inputs.files != run.inputs.files
    if resubmitted and (old.work != new.work or earlier.student != run.student):
        return new
    if old.checker == new.checker or old.credit is None:
        return _with_fall(new, old.fall)
    if old.key == new.key and not resubmitted:
        if why := _why_keep(part, old, old.credit, new):
            return old.model_copy(update={"expected": new.expected, "kept": why})
        return _with_fall(new, old.fall)
    code = "review.fell-with-key" if old.key != new.key else "review.fell-with-resubmission"
    fall = message(code, part=part, credit=old.credit, checker=new.checker)
    return _with_fall(new, fall if (new.credit or 0) < old.credit else old.fall)


def doubts_that_stand(
    part: str, new: PartResult, run: Run, earlier: Result | None
) -> list[Message]:
    """Returns, as reasons for review, the errors that may have cost this part its points.

    Returns [] if the student's `earlier` result was for the same files, gave this part the same
    credit and needed no review. That way, regrading does not put a settled grade up for review.
    """
    doubts = run.answers[part].doubts if part in run.answers else []
    if not earlier or earlier.inputs.files != run.inputs.files:
        return doubts
    if part not in earlier.parts or earlier.parts[part].credit != new.credit or earlier.reviews:
        return doubts
    return []


def _why_keep(part: str, old: PartResult, credit: float, new: PartResult) -> Message | None:
    """Returns the reason to keep the old verdict, or None if the new one may replace it."""
    if doubts := unaccepted(new.reviews, old.reviews):  # a fault is one of these
        return message("remark.kept-from-doubt", part=part, credit=credit, reason=doubts[0])
    if new.verdict is None and credit == 0:
        reason = message("repair.text-elsewhere", part=part)
        return message("remark.kept-from-doubt", part=part, credit=credit, reason=reason)
    if (lower := new.credit or 0) < credit:
        return message("remark.kept-from-lower", part=part, credit=credit, lower=lower)
    return None


def _with_fall(new: PartResult, fall: Message | None) -> PartResult:
    """Returns a part's `new` result with the warning `fall` attached, if that still applies.

    `fall` is a reason for review, which says that the part's credit dropped in a regrade. It no
    longer applies once the part has regained the credit that it had before the drop.
    """
    if fall and (new.credit or 0) < fall.values["credit"]:
        return new.model_copy(update={"fall": fall})
    return new
