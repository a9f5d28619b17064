"""What every kind of answer provides.

An answer has three forms: the learner's *object*; its *evidence*, plain JSON that is never
trusted; and a *reading*, which is whatever a kind makes of the evidence in order to compare it.
The judge asks in this order, and stops at the first decision: `read`, `matches` (each right
answer), `resembles` (each declared mistake), `assess` (the built-in diagnoses).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from refcell.answers.evidence import Evidence, capture
from refcell.answers.verdict import Status, Verdict, as_written


class Malformed(Exception):
    """The evidence is the wrong sort of thing. The message is for the learner."""

    def __init__(self, message: str, mistake: str | None = None) -> None:
        super().__init__(message)
        self.verdict = Verdict(Status.MALFORMED, (as_written(message, mistake),))


@dataclass(frozen=True, eq=False)
class Reference:
    """What an answer is judged against. It is cached and shared: change nothing in it."""

    answer: Any  # the object that the reference solution returned
    reading: Any  # `kind.expect(answer)`
    givens: Mapping[str, Any]  # the data sets and quantities that it rests on, however indirectly
    root: Path | None = None  # the content folder, which has the full data sets


@dataclass(frozen=True)
class Kind:
    """A kind of answer. Its fields are public: they go into the students' copy."""

    numeric: ClassVar[bool] = False  # made of numbers, so that a match is no coincidence

    def instruction(self) -> str:
        """The sentence added to the prompt, which says what to hand in and how precisely."""
        return ""

    def blank(self) -> str:
        """The right-hand side of the empty answer cell."""
        return "..."

    def read(self, evidence: Evidence) -> Any:
        """Validate evidence (a dict with a "type", not blank) and return its reading.

        Raise Malformed to tell the learner why not. Any other error counts as damaged evidence,
        which is malformed too. An error in any later step is the checker's fault.
        """
        raise NotImplementedError

    def expect(self, answer: Any) -> Any:
        """The reading of a trusted object: a reference solution's or a declared mistake's."""
        return self.read(capture(answer))

    def matches(self, given: Any, expected: Any) -> bool:
        """Whether the learner's reading is the same answer as one that came from `expect`."""
        raise NotImplementedError

    def resembles(self, given: Any, mistaken: Any) -> bool:
        """Whether the learner made the declared mistake that has this reading."""
        return self.matches(given, mistaken)

    def screen(self, given: Any) -> Verdict | None:
        """What is wrong with a reading, as far as shows without the answer."""
        return None

    def diagnose(self, given: Any, reference: Reference) -> Verdict:
        """The first difference, for a reading that does not match. Never gives the answer."""
        raise NotImplementedError

    def assess(self, given: Any, reference: Reference) -> Verdict:
        """The built-in verdict on a reading that is neither right nor a declared mistake."""
        return self.screen(given) or self.diagnose(given, reference)

    def suggests(self, given: Any, mistaken: Any, expected: Any) -> bool:
        """Whether a declared mistake is the likely cause of an answer that fits none exactly."""
        return False

    def concerning(self, given: Any, mistaken: Any, expected: Any) -> str:
        """What goes before a suggested mistake's message, to say which values it is about."""
        return ""

    def share(self, given: Any, expected: Any) -> float:
        """The credit that is left after a declared mistake: the values that it did not touch."""
        return 0.0

    def describe(self, expected: Any) -> str:
        """A reading that came from `expect`, as short text for a marker."""
        raise NotImplementedError

    def revive(self, given: Any, reference: Reference, verdict: Verdict) -> Any | None:
        """The learner's own wrong answer, as an object that later solutions can work from.

        Return None unless it deserves follow-through: a built-in mistake (`verdict.mistake`) or a
        valid model of the same data. Rebuild it from the reference, so that a made-up value gains
        nothing. Declared mistakes never come here, and a later solution that fails on the object
        just gives no follow-through.
        """
        return None

    def revivals(self, given: Any, reference: Reference, verdict: Verdict) -> list[Any]:
        """Every form of the revived answer that a later solution might need, likeliest first."""
        revived = self.revive(given, reference, verdict)
        return [] if revived is None else [revived]

    def value(self, given: Any) -> Any:
        """A reading as the plain object that an exercise's `rule` is given."""
        return given

    def as_typed(self, given: Any, answer: Any, accepted: Sequence[Any]) -> Any:
        """`answer` with the learner's own digits, where they agree with an accepted reading."""
        return answer

    def rounded(self, answer: Any) -> Any:
        """`answer` to the precision that the prompt asks for."""
        return answer

    def allowing(self, expected: Any, by_hand: Any) -> Any:
        """`expected`, made aware of what the same steps give from rounded figures."""
        return expected


def partly(credit: float, verdict: Verdict) -> Verdict:
    """The same diagnosis, with a share of the points."""
    return replace(verdict, status=Status.PARTLY_RIGHT if credit else Status.WRONG, credit=credit)


def wrong(message: str, mistake: str | None = None, pattern: str | None = None) -> Verdict:
    """A wrong answer: diagnosed, or else with a pattern that does not depend on the draw."""
    return Verdict(Status.WRONG, (as_written(message, mistake),), pattern=pattern)
