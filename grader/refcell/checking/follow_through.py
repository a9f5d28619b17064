"""Follow-through: the keys that a learner's own earlier answers lead to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from refcell.answers.kind import NumericKind
from refcell.answers.verdict import Verdict, diagnosis
from refcell.checking.key import Key
from refcell.exercises.declaration import Exercise, parameters


@dataclass(frozen=True)
class Outcome:
    """A verdict, and what later exercises may build on."""

    verdict: Verdict
    exercise: Exercise
    given: Any = None  # the learner's reading
    rebuild: Callable[[], list[Any]] = list  # put off, since it may refit a model
    accepted: tuple[Any, ...] = ()  # the readings that account for theirs, or for parts of it

    @cached_property
    def forms(self) -> list[Any]:
        """The answer that theirs stands for, in each form. Empty if it is unaccounted for."""
        return self.rebuild()

    @property
    def carried(self) -> Any:
        return self.forms[0]

    @cached_property
    def typed(self) -> Any:
        """What is carried, with the learner's own rounding."""
        if not isinstance(kind := self.exercise.kind, NumericKind):
            return self.carried
        return kind.as_typed(self.given, self.carried, self.accepted)


@dataclass(frozen=True)
class KeyVariant:
    """A key to judge by, and the earlier exercise on which it departs from the reference."""

    key: Key
    follows: str | None = None


def with_reminder(key: Key, outcome: Outcome, outcome_of: Callable[[str], Outcome]) -> Outcome:
    """Tell the learner when an unexplained answer rests on a choice not yet accepted."""
    verdict = outcome.verdict
    if verdict.pattern:
        for name in key.sources(outcome.exercise.solve):
            free = name in key.exercise_set.exercises and key.exercise(name).rule
            if free and not outcome_of(name).forms:
                noted = (*verdict.diagnoses, diagnosis("answer.choice-awaited", name=name))
                return replace(outcome, verdict=replace(verdict, diagnoses=noted))
    return outcome


def own_variants(
    key: Key, each: Exercise, outcome_of: Callable[[str], Outcome]
) -> Iterator[KeyVariant]:
    """The learner's line of work, where it differs from the key's: exactly, and then as typed."""
    outcomes: dict[str, Outcome] = {}
    names = [name for name in each.asks_for if name in key.exercise_set.exercises]
    for name in names:  # the list grows as it is walked
        if (outcome := outcome_of(name)).forms:
            outcomes[name] = outcome
        else:  # a step that was skipped or made up is worked out from the steps before it
            asked = parameters(key.exercise(name).solve)
            names += [
                one for one in asked if one in key.exercise_set.exercises and one not in names
            ]
    departures = [name for name, one in outcomes.items() if one.carried is not key.answer(name)]
    follows = departures[0] if departures else None
    if follows:
        yield KeyVariant(
            key.assuming({name: one.carried for name, one in outcomes.items()}), follows
        )
    if any(len(one.forms) > 1 for one in outcomes.values()):
        yield KeyVariant(
            key.assuming({name: one.forms[-1] for name, one in outcomes.items()}), follows
        )
    if any(one.typed is not one.carried for one in outcomes.values()):
        yield KeyVariant(key.assuming({name: one.typed for name, one in outcomes.items()}), follows)
