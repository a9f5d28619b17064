"""A learner's work on one set of exercises: their answers so far, and the hints they have had."""

import dataclasses
from collections import Counter
from collections.abc import Mapping
from typing import Any

from refcell.answers.capture import capture
from refcell.answers.evidence import Evidence
from refcell.answers.kinds import Written
from refcell.answers.verdict import Status, Verdict
from refcell.checking.checker import Checker
from refcell.checking.key import Key
from refcell.errors import unknown
from refcell.exercises.declaration import Exercise
from refcell.exercises.exercise_set import ExerciseSet
from refcell.exercises.solution_code import worked_solution
from refcell.notebook.contents import chapter_number, stem_of
from refcell.notebook.display import Notice, Panel, show, verdict_notice
from refcell.notebook.sections import Section, site_address


class Practice:
    def __init__(self, exercise_set: ExerciseSet, givens: Mapping[str, Any] | None = None) -> None:
        self.exercise_set = exercise_set
        self.key = Key(exercise_set, givens)
        self.checker = Checker(self.key)
        self.evidence: dict[str, Evidence] = {}
        self.hints_given: Counter[str] = Counter()

    def verdict(self, id: str, evidence: Evidence) -> Verdict:
        """Judge an answer, and remember it for follow-through and progress."""
        self.evidence[self._exercise(id).id] = evidence
        return self.checker.judge(id, self.evidence)

    def check(self, id: str, answer: object) -> None:
        if isinstance(self._exercise(id).kind, Written):
            advice = f"Compare yours with the model answer: `{self._call('solution', id)}`."
            self._show(Notice("This one has no check", advice))
            return
        verdict = self.verdict(id, capture(answer))
        if verdict.status is Status.UNATTEMPTED:
            verdict = Verdict(Status.UNATTEMPTED)
        is_stuck = not verdict.mistake and verdict.status in (Status.UNATTEMPTED, Status.WRONG)
        notice = verdict_notice(verdict)
        if is_stuck:
            advice = self._way_on(id)
            notice = dataclasses.replace(notice, message=f"{notice.message} {advice}".strip())
        else:
            notice = dataclasses.replace(notice, reread=self._rereading(id, verdict))
        self._show(notice, status=verdict.status.value)

    def _rereading(self, id: str, verdict: Verdict) -> tuple[Section, ...]:
        """Points to the sections that teach the mistakes, but never to a later chapter."""
        stem = stem_of(self.exercise_set.root, self.exercise_set.path)
        sections = verdict.sections(self._exercise(id).reread)
        read = [each for each in sections if not stem or each.partition("#")[0] <= stem]
        return tuple(Section(each, site_address(self.exercise_set.root)) for each in read)

    def hint(self, id: str) -> None:
        """Show one more hint. The earlier ones stay, since a cell that is run again loses them."""
        hints = self._exercise(id).hints
        if not hints:
            self._show(Notice("No hint for this one", self._way_on(id)))
            return
        given = self.hints_given[id] = min(self.hints_given[id] + 1, len(hints))
        shown = [f"{number}. {hint}" for number, hint in enumerate(hints[:given], start=1)]
        after = "Run this again for the next hint." if given < len(hints) else self._way_on(id)
        self._show(Panel(f"Hint {given} of {len(hints)}", "\n".join([*shown, "", after])))

    def solution(self, id: str) -> None:
        exercise = self._exercise(id)
        if isinstance(exercise.kind, Written):
            label, body = "A model answer", self.key.describe(id)
        else:
            label, body = "Solution", self._working(id)
        self._show(Panel(f"{label}: {exercise.title}", f"{body}\n\n{exercise.why}".strip()))

    def progress(self, chapter: object = None) -> None:
        stem = stem_of(self.exercise_set.root, self.exercise_set.path)
        prefix = f"{chapter_number(stem)}." if stem else ""
        lines, statuses = [], []
        for number, (id, exercise) in enumerate(self.exercise_set.exercises.items(), start=1):
            if not isinstance(exercise.kind, Written):
                verdict = self.checker.judge(id, self.evidence)
                statuses.append(verdict.status)
                heading = verdict_notice(Verdict(verdict.status, ())).heading
                lines.append(f"{heading}: {prefix}{number} {exercise.title}")
        right = statuses.count(Status.RIGHT)
        label = f"{right} of {len(statuses)} right"
        if set(statuses) <= {Status.UNATTEMPTED}:
            message = "Your answers are counted here as you check them."
            self._show(Notice(label, message, "quiet"))
        elif right == len(statuses):
            self._show(Notice(label, "That is every checked exercise. Well done.", "right"))
        else:
            self._show(Notice(label, "\n".join(["So far:", *lines])))

    def _exercise(self, id: str) -> Exercise:
        if id not in self.exercise_set.exercises:
            raise unknown("exercise", id, self.exercise_set.exercises)
        return self.exercise_set.exercises[id]

    def _way_on(self, id: str) -> str:
        if self.hints_given[id] < len(self._exercise(id).hints):
            return f"For a hint, run `{self._call('hint', id)}`."
        return f"To see it worked through, run `{self._call('solution', id)}`."

    def _call(self, verb: str, id: str) -> str:
        return f'{verb}("{id}")'

    def _working(self, id: str) -> str:
        return f"```python\n{worked_solution(self.exercise_set, id)}\n```"

    def _show(self, notice: Notice | Panel, **marks: Any) -> None:
        show(notice, {"refcell": marks} if marks else None)
