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
from refcell.wording.message import Message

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
    is_choice: ClassVar[bool] = False  # one of so few answers that a match proves no cause

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Kind.by_name.setdefault(cls.__name__, cls)  # an author's class cannot displace one of ours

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

    def refusal(self, answer: Any) -> Message | None:
        """Why a solution's object cannot be the key, as when this kind would judge only some of it.

        It is worded in wording/key.toml, with what the author can do.
        """
        return None

    def value(self, given: Reading) -> Any:
        """A reading as the plain object that an exercise's `rule` is given."""
        return given

    def screen(self, given: Reading) -> Verdict | None:
        """What is wrong with a reading, as far as can be seen without the right answer."""
        return None

    def diagnose(self, given: Reading, reference: Reference[Reading]) -> Verdict:
        """The verdict on a reading that is neither right nor a declared mistake."""
        return self.screen(given) or wrong("answer.not-right")

    def coincidence(self, given: Reading, mistaken: Reading) -> float | None:
        """None unless a mistake with this reading gives the learner's answer.

        Otherwise, the chance that an answer from some other cause would fit it as well.
        """
        return 0.0 if self.matches(given, mistaken) else None

    def is_same(self, one: Reading, other: Reading) -> bool:
        """Whether two readings that the checker worked out are equal, with no tolerance."""
        return self.matches(one, other)

    def piece_kinds(self) -> Mapping[str, "Kind[Any]"]:
        """The values that are judged one by one, by name. Most answers are one, with no name."""
        return {"": self}

    def pieces(self, reading: Reading) -> dict[str, Any]:
        """The reading of each of those values that is present."""
        return {"": reading}

    def rebuild_answer(self, given: Reading, reference: Reference[Reading]) -> list[Any]:
        """A wrong answer as objects that later solutions can run on, likeliest first.

        It is empty if the answer cannot be followed.
        """
        return [self.value(given)]

    def rebuild_right_answer(self, given: Reading, reference: Reference[Reading]) -> list[Any]:
        """The same for a right answer, which may differ in ways that matter later."""
        return [reference.answer]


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

    def is_guess(self, given: Reading, expected: Reading) -> bool:
        """Whether wrong numbers are so round that they were made up and not worked out."""
        return False
