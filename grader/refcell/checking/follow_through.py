"""Gives credit for correct work from a wrong earlier answer, which is called follow-through.

It does so by recomputing the answer key from the learner's own earlier answers.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Any

import pandas as pd

from refcell.answers.grid import Grid
from refcell.answers.kind import NumericKind
from refcell.answers.model.kind import Model
from refcell.answers.model.statsmodels_internals import given_frame
from refcell.answers.verdict import Status, Verdict, diagnosis
from refcell.answers.written import Code
from refcell.checking.key import Key
from refcell.exercises.declaration import Exercise, parameters
from refcell.wording.message import message

ABOUT_THE_DATA = {"wrong-rows", "altered-data"}


@dataclass(frozen=True)
class CheckedAnswer:
    """Holds the verdict on one answer, and a function that turns the answer back into Python
    objects for later exercises' solutions to run on.
    """

    verdict: Verdict
    exercise: Exercise
    given: Any = None  # the learner's reading
    rebuild: Callable[[], list[Any]] = list  # called lazily, since it may refit a model
    accepted: tuple[Any, ...] = ()  # the readings that the learner may have rounded

    @cached_property
    def forms(self) -> list[Any]:
        """Lists versions of the learner's answer as Python objects, for later exercises' solutions
        to run on. The list is empty if the answer cannot be turned back into an object.
        """
        return self.rebuild()

    @property
    def may_be_invented(self) -> bool:
        """True if the answer is numbers typed by hand that no known mistake explains."""
        is_data = isinstance(self.given, Grid) and self.given.is_long
        is_typed = isinstance(self.exercise.kind, NumericKind) and not is_data
        return is_typed and bool(self.verdict.pattern)

    @cached_property
    def typed(self) -> Any:
        """Gives the learner's answer as a Python object, with the numbers rounded as typed."""
        if not isinstance(kind := self.exercise.kind, NumericKind):
            return self.forms[0]
        return kind.as_typed(self.given, self.forms[0], self.accepted)


@dataclass(frozen=True)
class KeyVariant:
    """Holds an answer key that was recomputed from a learner's own earlier answers.

    `follows` is the id of an earlier exercise where the learner departed from the solution, if any.
    """

    key: Key
    follows: str | None
    unexplained: bool = False  # True if it uses numbers that no known mistake explains


class EarlierWork:
    """Gives access to a learner's answers to earlier exercises, judging each on demand."""

    def __init__(
        self, key: Key, each: Exercise, outcome_of: Callable[[str], CheckedAnswer]
    ) -> None:
        self.key, self.each, self.outcome_of = key, each, outcome_of

    @cached_property
    def outcomes(self) -> dict[str, CheckedAnswer]:
        """Maps the id of each earlier exercise that this one uses to the learner's judged answer.

        If the answer to one of them cannot be turned back into a Python object, the exercises that
        come before that one and feed into it are included too.
        """
        exercises = self.key.exercise_set.exercises
        names = [name for name in self.each.asks_for if name in exercises]
        for name in names:  # the list grows as it is walked
            if not self.outcome_of(name).forms:
                asked = parameters(exercises[name].solve)
                names += [one for one in asked if one in exercises and one not in names]
        return {name: self.outcome_of(name) for name in names}

    def variants(self) -> Iterator[KeyVariant]:
        """Yields answer keys recomputed from the learner's own earlier answers.

        There is one for each way that they may have carried on differently from the solutions, such
        as from their exact values, their rounded values or their own choice of rows.
        """
        key, followed = self.key, {name: one for name, one in self.outcomes.items() if one.forms}
        departures = {n: one for n, one in followed.items() if one.forms[0] is not key.answer(n)}
        follows = next(iter(departures), None)
        unexplained = any(one.may_be_invented for one in departures.values())
        first = {name: one.forms[0] for name, one in followed.items()}
        assumptions = [first] if follows else []
        if any(len(one.forms) > 1 for one in followed.values()):
            assumptions.append({name: one.forms[-1] for name, one in followed.items()})
        if any(one.typed is not one.forms[0] for one in followed.values()):
            assumptions.append({name: one.typed for name, one in followed.items()})
        for assumed in assumptions:
            yield KeyVariant(key.assuming(assumed), follows, unexplained)
        for name, data in self._own_data():
            yield KeyVariant(key.assuming(first | data), name, unexplained)

    def with_doubts(self, verdict: Verdict, followed: set[str | None]) -> Verdict:
        """Flags a wrong answer's verdict for a person to review, if the answer might follow
        correctly from an earlier one in a way that the checker could not reproduce.
        """
        for name, outcome in (self.outcomes | self._slips_in_data).items():
            # What a student did in a part that a person marks leaves no evidence.
            is_unseen = isinstance(outcome.exercise.kind, Code)
            is_blank = outcome.verdict.status is Status.UNATTEMPTED and not is_unseen
            if outcome.exercise.rule and not outcome.forms:
                awaited = diagnosis("answer.choice-awaited", name=name)
                verdict = replace(verdict, diagnoses=(*verdict.diagnoses, awaited))
            departs = bool(outcome.forms) and outcome.forms[0] is not self.key.answer(name)
            lost = not outcome.forms or departs and followed == {None}
            charged_again = {verdict.mistake, outcome.verdict.mistake} <= ABOUT_THE_DATA
            # There may be a way to go on from a wrong answer that the solution does not take.
            unexplained = verdict.pattern is not None and outcome.verdict.credit < 1
            if not is_blank and (lost or charged_again or unexplained):
                doubt = message("answer.not-followed", name=name)
                return replace(verdict, doubt=verdict.doubt or doubt)
        return verdict

    @cached_property
    def _slips_in_data(self) -> dict[str, CheckedAnswer]:
        """Finds earlier models fitted to the wrong rows, which the learner may still be using."""
        used = set(self.key.data_sets(self.each.solve)) & set(self.each.asks_for)
        exercises = self.key.exercise_set.exercises.values()
        outcomes = {
            one.id: self.outcome_of(one.id)
            for one in takewhile(lambda one: one is not self.each, exercises)
            if isinstance(one.kind, Model) and used & set(self.key.data_sets(one.solve))
        }
        return {
            name: one for name, one in outcomes.items() if one.verdict.mistake in ABOUT_THE_DATA
        }

    def _own_data(self) -> Iterator[tuple[str, dict[str, pd.DataFrame]]]:
        for name, outcome in self._slips_in_data.items():
            data_sets = self.key.data_sets(outcome.exercise.solve)
            if outcome.forms and len(data_sets) == 1:
                rows, columns = given_frame(outcome.forms[0].model), self.key.value(data_sets[0])
                yield name, {data_sets[0]: rows[[c for c in columns if c in rows]]}
