"""What a kind of answer provides. written.py is the smallest example, and choice.py the next.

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

Reading = TypeVar("Reading")


@dataclass(frozen=True, eq=False)
class Reference(Generic[Reading]):
    """What an answer is judged against. It is cached and shared, so change nothing in it."""

    answer: Any  # the object that the reference solution returned
    reading: Reading
    givens: Mapping[str, Any]  # the data sets and quantities that it rests on, however indirectly
    full_data: Callable[[str], pd.DataFrame | None] = lambda name: None  # before any sampling


@dataclass(frozen=True)
class Kind(ABC, Generic[Reading]):
    """A kind of answer. It must have `read`, `matches` and `describe`; the rest is optional.

    Its fields go into the students' copy as JSON, so they must give nothing away.
    """

    by_name: ClassVar[dict[str, type["Kind[Any]"]]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Kind.by_name[cls.__name__] = cls

    @abstractmethod
    def read(self, evidence: Evidence) -> Reading:
        """The reading of evidence that is not blank. Raises Malformed to tell the learner why not.

        Any other error counts as damaged evidence. An error in a later step is the checker's fault.
        """

    @abstractmethod
    def matches(self, given: Reading, expected: Reading) -> bool:
        """Whether the learner's reading is the same answer as the expected one."""

    @abstractmethod
    def describe(self, expected: Reading) -> str:
        """The right answer as short text, for a marker."""

    def instruction(self) -> str:
        """The sentence added to the prompt, which says what to hand in and how precisely."""
        return ""

    def blank(self) -> str:
        """The right-hand side of the empty answer cell."""
        return "..."

    def expect(self, answer: Any) -> Reading:
        """The reading of a trusted object: a reference solution's or a declared mistake's."""
        return self.read(capture(answer))

    def value(self, given: Reading) -> Any:
        """A reading as the plain object that an exercise's `rule` is given."""
        return given

    def screen(self, given: Reading) -> Verdict | None:
        """What is wrong with a reading, as far as can be seen without the right answer."""
        return None

    def diagnose(self, given: Reading, reference: Reference[Reading]) -> Verdict:
        """The verdict on a reading that is neither right nor a declared mistake."""
        return self.screen(given) or wrong("answer.not-right")

    def shows_mistake(self, given: Reading, mistaken: Reading) -> bool:
        """Whether the learner made the declared mistake that has this reading."""
        return self.matches(given, mistaken)

    def share(self, given: Reading, expected: Reading) -> float:
        """The credit for the pieces of the answer that are right, from 0 to 1."""
        return 0.0

    def rebuild_answer(
        self, given: Reading, reference: Reference[Reading], verdict: Verdict
    ) -> list[Any]:
        """The learner's wrong answer as objects that later solutions can run on, likeliest first.

        It is empty unless the answer deserves follow-through.
        """
        return []


@dataclass(frozen=True)
class NumericKind(Kind[Reading]):
    """A kind made of numbers, which learners round, and which seldom match by chance."""

    def as_typed(self, given: Reading, answer: Any, accepted: Sequence[Reading]) -> Any:
        """`answer`, with the learner's own digits wherever they round an accepted reading."""
        return answer

    def rounded(self, answer: Any) -> Any:
        """`answer`, rounded to the precision that the prompt asks for."""
        return answer

    def with_rounding_allowance(self, expected: Reading, by_hand: Reading) -> Reading:
        """The expected reading, which also holds the result of working from rounded figures."""
        return expected

    def explained_by(self, given: Reading, mistaken: Reading, expected: Reading) -> list[str]:
        """The wrong values that a mistake explains, though it does not fit the answer exactly.

        An answer that is a single value has the empty name.
        """
        return []
