"""Decides on one readable answer: right in some way, a named mistake, or simply wrong."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from refcell.answers.kind import NumericKind, Reference
from refcell.answers.verdict import Diagnosis, Status, Verdict, as_written, diagnosis, partly
from refcell.checking.follow_through import KeyVariant, Outcome
from refcell.checking.hand_rounding import with_rounding_allowance
from refcell.checking.key import Key
from refcell.errors import RefcellError
from refcell.exercises.declaration import Exercise, Mistake

NEARLY_RIGHT = ("more-digits", "rounded-early", "last-digit")


class Evaluation:
    """`own` yields the bases of the learner's earlier answers, and is run only if need be."""

    def __init__(self, key: Key, each: Exercise, given: Any, own: Iterable[KeyVariant]) -> None:
        self.key, self.each, self.kind, self.given, self.own = key, each, each.kind, given, own
        self.complaint: Diagnosis | None = None

    def decide(self) -> Outcome:
        exact = self.key.reference(self.each.id)
        if self.kind.matches(self.given, exact.reading):
            return self._right(KeyVariant(self.key), exact)
        for variant, reference in self.right_answers:
            if self.kind.matches(self.given, reference.reading):
                return self._right(variant, reference)
        if outcome := self._by_rule():
            return outcome
        for one in self.each.also:  # a fault, if a right answer could not be worked out
            self.key.reference(self.each.id, one.compute)
        for variant, mistake, mistaken in self._mistakes():
            if self.kind.shows_mistake(self.given, mistaken.reading):
                return self._mistaken(variant, as_written(mistake.message, mistake.id), mistaken)
        if self.complaint:
            return Outcome(
                Verdict(Status.WRONG, (self.complaint,), pattern="refused by the rule"), self.each
            )
        return self._built_in()

    @cached_property
    def variants(self) -> list[KeyVariant]:
        """The reference, and the learner's own lines of work if the solution runs on them."""
        return [KeyVariant(self.key), *(variant for variant in self.own if self._try(variant.key))]

    @cached_property
    def right_answers(self) -> list[tuple[KeyVariant, Reference]]:
        found = []
        for variant in self.variants:
            found.append((variant, with_rounding_allowance(variant.key, self.each)))
            others = (self._try(variant.key, one.compute) for one in self.each.also)
            found += [(variant, other) for other in others if other]
        return found

    def _try(self, key: Key, compute: Callable[..., Any] | None = None) -> Reference | None:
        try:
            return key.reference(self.each.id, compute)
        except RefcellError:
            return None

    def _right(self, variant: KeyVariant, reference: Reference) -> Outcome:
        verdict = Verdict(Status.RIGHT, credit=1.0, follows=variant.follows)
        return Outcome(
            verdict, self.each, self.given, lambda: [reference.answer], (reference.reading,)
        )

    def _by_rule(self) -> Outcome | None:
        if not self.each.rule or self.kind.screen(self.given):
            return None
        choice = self.kind.value(self.given)
        for variant in self.variants:
            try:
                complaint = variant.key.call(self.each.rule, **{self.each.id: choice})
            except RefcellError:
                self.key.call(self.each.rule)  # a fault, if it fails on the reference's choice too
                self.complaint = diagnosis("answer.choice-unusable")
                continue
            if complaint is None:
                return self._right(variant, Reference(choice, self.given, {}))
            self.complaint = as_written(str(complaint))
        return None

    def _mistakes(self) -> Iterator[tuple[KeyVariant, Mistake, Reference]]:
        """A mistake that cannot be worked out on this draw is not the one that was made."""
        for variant in self.variants:
            for mistake in self.each.mistakes:
                if mistaken := self._try(variant.key, mistake.compute):
                    yield variant, mistake, mistaken

    def _right_on(self, variant: KeyVariant) -> Any:
        return next(found.reading for one, found in self.right_answers if one is variant)

    def _mistaken(self, variant: KeyVariant, named: Diagnosis, mistaken: Reference) -> Outcome:
        right = self._right_on(variant)
        verdict = Verdict(Status.WRONG, (named,), follows=variant.follows)
        verdict = partly(self.kind.share(self.given, right), verdict)
        return Outcome(
            verdict, self.each, self.given, lambda: [mistaken.answer], (mistaken.reading, right)
        )

    def _built_in(self) -> Outcome:
        """The kindest verdict that any right answer gives."""
        assessed = [(self.kind.diagnose(self.given, ref), b, ref) for b, ref in self.right_answers]
        verdict, variant, reference = max(assessed, key=lambda a: (a[0].credit, bool(a[0].mistake)))
        verdict = replace(verdict, follows=variant.follows)
        if (likely := self._likely(verdict, reference)) is not None:
            return likely

        def rebuilt() -> list[Any]:
            if forms := self.kind.rebuild_answer(self.given, reference, verdict):
                return forms
            return [reference.answer] if verdict.credit else []  # its right parts still count

        return Outcome(verdict, self.each, self.given, rebuilt, (reference.reading,))

    def _likely(self, verdict: Verdict, reference: Reference) -> Outcome | None:
        """A looser fit to a declared mistake, or the work of a blanket `dropna`."""
        if not isinstance(self.kind, NumericKind) or verdict.mistake in NEARLY_RIGHT:
            return None
        for variant, mistake, mistaken in self._mistakes():
            three = self.given, mistaken.reading, self._right_on(variant)
            if names := self.kind.explained_by(*three):
                named = as_written(mistake.message, mistake.id)
                named = replace(named, about=tuple(filter(None, names)))
                outcome = self._mistaken(variant, named, mistaken)
                credit = max(verdict.credit, outcome.verdict.credit)
                return replace(outcome, verdict=partly(credit, outcome.verdict))
        frames = {n: v for n, v in reference.givens.items() if isinstance(v, pd.DataFrame)}
        complete = {name: v.dropna() for name, v in frames.items() if v.isna().any(axis=None)}
        dropped = self._try(self.key.assuming(complete)) if complete else None
        if dropped and self.kind.matches(self.given, dropped.reading):
            return self._mistaken(self.variants[0], diagnosis("answer.dropna"), dropped)
        return None
