"""Judges a Run against the reference solutions, outside the student's process."""

import json

from refcell.answers.capture import capture
from refcell.answers.verdict import Status, Verdict, as_written
from refcell.checking.checker import Checker
from refcell.checking.key import Key
from refcell.errors import RefcellError
from refcell.grading.plan import GradingPlan
from refcell.grading.result import Judged, Result
from refcell.grading.run import Answer, Run

_NO_ANSWER = Verdict(Status.UNATTEMPTED, ())


def judge_run(plan: GradingPlan, run: Run, earlier: Result | None) -> Result:
    """`earlier` is a result for this same run. Its verdicts stand where the key is unchanged."""
    judge = _Judge(Key(plan.exercise_set, plan.released.draw(run.student)), run)
    parts = {}
    for part, question in plan.paper.questions.items():
        known = earlier.parts.get(part) if earlier else None
        if known and known.key == plan.keys[part]:
            parts[part] = known
        else:
            parts[part] = judge.part(part, question.written, plan.keys[part])
    reviews = [*run.reviews, *(each.review for each in parts.values() if each.review)]
    if any(each.verdict and each.verdict.credit < 1 for each in parts.values()):
        reviews += run.doubts
    return Result(
        stamp=run.stamp,
        limits=run.limits,
        plan=plan.digest,
        failure=run.failure,
        student=run.student,
        parts=parts,
        repairs=run.repairs,
        reviews=list(dict.fromkeys(reviews)),
    )


class _Judge:
    def __init__(self, key: Key, run: Run) -> None:
        self.key, self.checker, self.run = key, Checker(key), run
        self.evidence = {
            part: json.loads(answer.evidence) if answer.evidence else capture(...)
            for part, answer in run.answers.items()
        }

    def part(self, part: str, written: bool, key: str) -> Judged:
        answer = self.run.answers.get(part, Answer())
        verdict, review = None, ""
        if written and not self.run.failure:
            verdict = None if answer.work else _NO_ANSWER
        elif not self.run.failure:
            verdict, review = self._verdict(part, answer)
        if answer.absent and verdict and verdict.status is Status.UNATTEMPTED:
            review = f"The notebook has no trace of `{part}`. Was this student given that part?"
        try:
            expected = self.key.describe(part)
        except RefcellError as error:
            expected = str(error)
        return Judged(key=key, verdict=verdict, expected=expected, work=answer.work, review=review)

    def _verdict(self, part: str, answer: Answer) -> tuple[Verdict, str]:
        verdict = self.checker.judge(part, self.evidence)
        if verdict.status is Status.FAULT:
            return verdict, f"The checker failed on `{part}`: {verdict.message}"
        if verdict.credit == 1:
            return verdict, ""
        review = ""
        if answer.final:
            final = self.checker.judge(part, self.evidence | {part: json.loads(answer.final)})
            if verdict.status is Status.MALFORMED and final.status is not Status.FAULT:
                verdict = final
            elif final.credit > verdict.credit:
                review = f"`{part}` was changed after its check, to a better answer."
        if answer.saved and verdict.credit < 1:
            review = (
                f"The saved notebook shows an answer to `{part}` that a fresh run does not give."
            )
        if verdict.status is Status.UNATTEMPTED:
            verdict = _NO_ANSWER
            if answer.error:
                verdict = Verdict(Status.UNATTEMPTED, (as_written(f"A cell {answer.error}."),))
            elif answer.work and not review:
                review = f"There is work under `{part}`, but no answer with that name."
        return verdict, review
