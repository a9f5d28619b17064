"""A single number, and a count."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, ClassVar

from refcell.answers.evidence import Evidence
from refcell.answers.kind import Kind, Malformed, Reference, partly, wrong
from refcell.answers.precision import TOLERANCE, Precise
from refcell.answers.reading import NUMERAL, checked, entries, finite, not_a, text_of, unwrapped
from refcell.answers.verdict import Status, Verdict, as_written

IMPRECISE = 0.5  # the credit for right working with too few digits
BY_HAND = 1e-3  # the relative error allowed to arithmetic on a printed table

Slip = tuple[str, float, str]  # a mistake's id, the answer with that mistake undone, the message


@dataclass(frozen=True)
class NumericAnswer:
    value: float
    written: str = ""  # the digits as typed, where they are known
    by_hand: float | None = None  # for an expected value: what rounded inputs give

    def digits(self) -> tuple[int, int]:
        """The significant figures and the decimal places that it shows."""
        number = Decimal(self.written) if self.written else Decimal(f"{self.value:.14g}")
        _, digits, exponent = number.as_tuple()
        if not self.written or "." not in self.written:  # 1200 may be rounded to hundreds
            _, digits, exponent = number.normalize().as_tuple()
        return len(digits), -int(exponent)


def read_number(evidence: Evidence, percent: float = 1) -> NumericAnswer:
    """A number in any form. Text that ends in % is divided by `percent`."""
    evidence = unwrapped(evidence)
    if evidence["type"] == "number":
        return _figure(finite(evidence["value"]), checked(evidence.get("written", ""), str))
    if evidence["type"] == "text":
        return _parse(text_of(evidence), percent)
    if evidence["type"] == "not-finite":
        raise Malformed(
            "This is missing (NaN) or infinite. Look for an empty selection, a misspelt level, "
            "a division by zero or the logarithm of a negative number."
        )
    if inside := entries(evidence):
        if not inside[1]:
            raise Malformed("This is empty. Check that your selection matches some rows.")
        pair = [type(item.get("value")) for item in inside[1]] == [int, int]
        advice = "A decimal needs a point, not a comma." if pair else "Pick out the one asked for."
        raise Malformed(f"The question asks for one number, but this holds several. {advice}")
    raise not_a("a number", evidence)


def _figure(value: float, written: str) -> NumericAnswer:
    usable = len(written) < 50 and re.fullmatch(NUMERAL, written) and float(written) == value
    return NumericAnswer(value, written if usable and value else "")


def _parse(text: str, percent: float) -> NumericAnswer:
    if len(text) < 100:
        if re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+\.\d+", text):
            text = text.replace(",", "")
        if re.fullmatch(NUMERAL, text):
            return _figure(finite(float(text)), text)
        if found := re.fullmatch(rf"({NUMERAL}) *%", text):
            return NumericAnswer(finite(float(found[1]) / percent))
        if (found := re.fullmatch(rf"({NUMERAL}) */ *({NUMERAL})", text)) and float(found[2]):
            return NumericAnswer(finite(float(found[1]) / float(found[2])))
    if "<" in text or ">" in text:
        raise Malformed("Give the number itself, not a bound on it.")
    raise Malformed("This text is not a number. Give the number alone: no words, units or commas.")


def ratio_pattern(given: float, expected: float) -> str:
    """A ratio survives a change of draw better than a difference does."""
    if not given or not expected:
        return "not zero" if given else "zero"
    return f"about {given / expected:.2g} times the right value"


@dataclass(frozen=True)
class Number(Precise):
    def instruction(self) -> str:
        return f"Give a number, {self.precision()}."

    def read(self, evidence: Evidence) -> NumericAnswer:
        return read_number(evidence)

    def matches(self, given: NumericAnswer, expected: NumericAnswer) -> bool:
        if self.agrees(given.value, expected.value):
            return True
        by_hand, exact = expected.by_hand, expected.value
        return (
            by_hand is not None
            and abs(by_hand - exact) <= max(BY_HAND * abs(exact), 2 * self.unit(exact))
            and self.agrees(given.value, by_hand)
        )

    def too_short(self, given: NumericAnswer, expected: float) -> bool:
        """Whether it is `expected`, rounded to fewer digits than were asked for."""
        places = given.digits()[1]
        if not given.value or places >= self.places(expected):
            return False
        # 30 is taken for a short 30.2, not for a short 26.3.
        return abs(given.value - expected) <= (TOLERANCE - 0.09) * 10.0 ** -max(places, 0)

    def roughly(self, given: NumericAnswer, expected: NumericAnswer) -> bool:
        """Right, or short but with enough digits not to be a guess."""
        short = self.too_short(given, expected.value) and given.digits()[0] > 1
        return short or self.matches(given, expected)

    def suggests(
        self, given: NumericAnswer, mistaken: NumericAnswer, expected: NumericAnswer
    ) -> bool:
        return self.roughly(given, mistaken)

    def slips(self, given: float, expected: float) -> Iterator[Slip]:
        yield (
            "wrong-sign",
            -given,
            "The size is right but the sign is not. Check which way round the comparison goes.",
        )
        if abs(expected) <= 1:
            message = "That is a percentage, and the question asks for a proportion."
            yield "percentage", given / 100, message
        if abs(given) <= 1:
            message = "That is a hundred times too small. Is a percentage asked for?"
            yield "proportion-for-percentage", given * 100, message

    def assess(self, given: NumericAnswer, reference: Reference) -> Verdict:
        verdict = self.diagnose(given, reference)
        return verdict if verdict.mistake else self.screen(given) or verdict

    def diagnose(self, given: NumericAnswer, reference: Reference) -> Verdict:
        expected: NumericAnswer = reference.reading
        gap, size = abs(given.value - expected.value), abs(expected.value)
        # A float shows no trailing zeros, so these messages must be true of 0.153 and of 0.1530.
        last_digit = gap <= min(1.5 * self.unit(size), size / 100)
        if self.too_short(given, expected.value) and not last_digit:
            if not self.roughly(given, expected):
                message = f"That has too few digits to tell. It must be right {self.precision()}."
                return wrong(message, "more-digits")
            message = f"Close, but it must be right {self.precision()}. Keep more digits."
            return partly(IMPRECISE, wrong(message, "more-digits"))
        if (
            expected.by_hand is not None
            and given.value
            and self.agrees(given.value, expected.by_hand)
        ):
            message = (
                "The steps are right, but they start from rounded figures, and the error has "
                "grown. Work from the unrounded values, and round only at the end."
            )
            return partly(IMPRECISE, wrong(message, "rounded-early"))
        for mistake, undone, message in self.slips(given.value, expected.value):
            # Anything tiny agrees with a value that rounds to nothing.
            telling = math.isfinite(undone) and size > self.unit(size)
            if telling and self.roughly(NumericAnswer(undone), expected):
                return wrong(message, mistake)
        if last_digit:
            message = (
                f"Very close, but it must be right {self.precision()}. Round only at the end, "
                "to the nearest."
            )
            return partly(IMPRECISE, wrong(message, "last-digit"))
        if gap <= BY_HAND * size:
            message = (
                "Close, but not close enough. If you rounded on the way, round only at the end."
            )
            return wrong(message, "close")
        return wrong("That is not the value.", pattern=ratio_pattern(given.value, expected.value))

    def describe(self, expected: NumericAnswer) -> str:
        return self.shown(expected.value)

    def revive(self, given: NumericAnswer, reference: Reference, verdict: Verdict) -> float | None:
        slips = [slip[0] for slip in self.slips(given.value, reference.reading.value)]
        return given.value if verdict.credit or verdict.mistake in slips else None

    def value(self, given: NumericAnswer) -> float:
        return given.value

    def as_typed(self, given: NumericAnswer, answer: Any, accepted: Sequence[NumericAnswer]) -> Any:
        if math.isclose(given.value, self.expect(answer).value, rel_tol=1e-11):
            return answer
        return given.value if any(self.roughly(given, each) for each in accepted) else answer

    def rounded(self, answer: Any) -> float:
        return float(self.shown(self.expect(answer).value))

    def allowing(self, expected: NumericAnswer, by_hand: NumericAnswer) -> NumericAnswer:
        return replace(expected, by_hand=by_hand.value)


@dataclass(frozen=True)
class Count(Kind):
    numeric: ClassVar[bool] = True

    def instruction(self) -> str:
        return "Give a whole number."

    def read(self, evidence: Evidence) -> float:
        return round(read_number(evidence).value, 6)

    def matches(self, given: float, expected: float) -> bool:
        return given == expected

    def screen(self, given: float) -> Verdict | None:
        if not given.is_integer():
            return Verdict(
                Status.MALFORMED, (as_written("A count is a whole number.", "not-whole"),)
            )
        return wrong("A count cannot be negative.", "out-of-range") if given < 0 else None

    def diagnose(self, given: float, reference: Reference) -> Verdict:
        gap = given - reference.reading
        pattern = f"{abs(gap):.0f} too {'many' if gap > 0 else 'few'}"
        if abs(gap) > 3:
            pattern = ratio_pattern(given, reference.reading)
        return wrong("That is not the count.", pattern=pattern)

    def describe(self, expected: float) -> str:
        return f"{expected:.0f}"

    def value(self, given: float) -> int:
        return int(given)
