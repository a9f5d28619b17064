"""Defines Kind, the base class of answer kinds. See written.py and choice.py for small examples.

An answer has three forms: the learner's *object*; its *evidence*, plain JSON that is never
trusted; and a *reading*, which is whatever a kind makes of the evidence in order to compare it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import pandas as pd

from refcell.answers.capture import capture
from refcell.answers.evidence import Evidence
from refcell.answers.verdict import Verdict, wrong
from refcell.wording.message import Message

Reading = TypeVar("Reading")


@dataclass(frozen=True, eq=False)
class Reference(Generic[Reading]):
    """Holds the right answer and the data behind it. It is shared, so never modify it."""

    answer: Any  # the object that the reference solution returned
    reading: Reading
    givens: Mapping[str, Any]  # the data sets and quantities that the solution depends on
    # loads a data set whole, before any sampling
    full_data: Callable[[str], pd.DataFrame | None] = lambda name: None


@dataclass(frozen=True)
class Kind(ABC, Generic[Reading]):
    """A Kind says how one type of answer is read, compared with the right one and diagnosed.

    A subclass must define `read`, `matches` and `describe`. Its fields go into the students' copy
    as JSON, so they must give nothing away.
    """

    by_name: ClassVar[dict[str, type["Kind[Any]"]]] = {}
    # True if there are so few possible answers that matching a mistake proves nothing
    is_choice: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Kind.by_name.setdefault(cls.__name__, cls)  # an author's class cannot replace ours

    @abstractmethod
    def read(self, evidence: Evidence) -> Reading:
        """Converts non-blank evidence into the form that this kind compares, called a reading.

        Raise Malformed to tell the learner why the answer cannot be read. Any other error here
        counts as damaged evidence, while an error in a later step counts as the checker's fault.
        """

    @abstractmethod
    def matches(self, given: Reading, expected: Reading) -> bool:
        """True if the learner's answer counts as the same as the expected one."""

    @abstractmethod
    def describe(self, expected: Reading) -> str:
        """Returns the right answer as short text, for a marker to read."""

    def instruction(self) -> str:
        """Returns the prompt's last sentence, which says what to hand in and how precisely."""
        return ""

    def blank(self) -> str:
        """Returns the placeholder that follows `=` in the empty answer cell."""
        return "..."

    def expect(self, answer: Any) -> Reading:
        """Converts a solution's or mistake's result into the form that this kind compares."""
        return self.read(capture(answer))

    def refusal(self, answer: Any) -> Message | None:
        """Returns the reason why a solution's result cannot be used as the key, or None if it can.

        One reason is that this kind could judge only part of it. The reasons are worded in
        wording/key.toml.
        """
        return None

    def value(self, given: Reading) -> Any:
        """Converts the learner's answer into a plain object for an exercise's `rule`."""
        return given

    def screen(self, given: Reading) -> Verdict | None:
        """Returns a verdict on any fault that shows without knowing the right answer."""
        return None

    def diagnose(self, given: Reading, reference: Reference[Reading]) -> Verdict:
        """Returns the verdict on a wrong answer that matches none of the declared mistakes."""
        return self.screen(given) or wrong("answer.not-right")

    def coincidence(self, given: Reading, mistaken: Reading) -> float | None:
        """Returns the probability that the learner's answer matches a mistake's result by mere
        chance.

        Returns None if the two do not match at all.
        """
        return 0.0 if self.matches(given, mistaken) else None

    def is_same(self, one: Reading, other: Reading) -> bool:
        """True if two computed answers are equal, with no allowance for rounding."""
        return self.matches(one, other)

    def piece_kinds(self) -> Mapping[str, "Kind[Any]"]:
        """Maps each separately judged value's name to its kind. A lone value is named ""."""
        return {"": self}

    def pieces(self, reading: Reading) -> dict[str, Any]:
        """Splits an answer into its separately judged values, leaving out missing ones."""
        return {"": reading}

    def rebuild_answer(self, given: Reading, reference: Reference[Reading]) -> list[Any]:
        """Rebuilds a wrong answer as objects that later exercises' solutions can run on, likeliest
        first.

        Returns [] if the answer cannot be rebuilt, in which case it earns no follow-through credit.
        """
        return [self.value(given)]

    def rebuild_right_answer(self, given: Reading, reference: Reference[Reading]) -> list[Any]:
        """Rebuilds a right answer as objects that later exercises' solutions can run on.

        A right answer may still differ from the key in ways that matter later.
        """
        return [reference.answer]


@dataclass(frozen=True)
class NumericKind(Kind[Reading]):
    """Extends Kind for numeric answers, which learners round and seldom match by chance."""

    def as_typed(self, given: Reading, answer: Any, accepted: Sequence[Reading]) -> Any:
        """Returns `answer` with the learner's own numbers wherever they are fair roundings."""
        return answer

    def rounded(self, answer: Any) -> Any:
        """Returns `answer` rounded to the precision that the prompt asks for."""
        return answer

    def with_rounding_allowance(self, expected: Reading, by_hand: Reading) -> Reading:
        """Returns `expected`, widened to accept `by_hand`, a result from rounded figures."""
        return expected

    def is_guess(self, given: Reading, expected: Reading) -> bool:
        """True if the wrong numbers are so round that they were probably guessed."""
        return False
