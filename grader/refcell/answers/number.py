"""A single number, and a count."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from refcell.answers.evidence import Evidence
from refcell.answers.kind import NumericKind, Reference
from refcell.answers.precision import TOLERANCE, Precise
from refcell.answers.reading import NUMERAL, checked, entries, finite, not_a, text_of, unwrapped
from refcell.answers.verdict import Malformed, Verdict, partly, wrong

IMPRECISE = 0.5  # the credit for right working with too few digits
BY_HAND = 1e-3  # the relative error allowed to arithmetic on a printed table

Slip = tuple[str, float]  # a diagnosis's code, and the answer with that slip undone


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
        return _as_written(finite(evidence["value"]), checked(evidence.get("written", ""), str))
    if evidence["type"] == "text":
        return _parse(text_of(evidence), percent)
    if evidence["type"] == "not-finite":
        raise Malformed("number.not-finite")
    if inside := entries(evidence):
        if not inside[1]:
            raise Malformed("number.empty")
        pair = [type(item.get("value")) for item in inside[1]] == [int, int]
        raise Malformed("number.decimal-comma" if pair else "number.several")
    raise not_a("number", evidence)


def _as_written(value: float, written: str) -> NumericAnswer:
    usable = len(written) < 50 and re.fullmatch(NUMERAL, written) and float(written) == value
    return NumericAnswer(value, written if usable and value else "")


def _parse(text: str, percent: float) -> NumericAnswer:
    if len(text) < 100:
        if re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+\.\d+", text):
            text = text.replace(",", "")
        if re.fullmatch(NUMERAL, text):
            return _as_written(finite(float(text)), text)
        if found := re.fullmatch(rf"({NUMERAL}) *%", text):
            return NumericAnswer(finite(float(found[1]) / percent))
        if (found := re.fullmatch(rf"({NUMERAL}) */ *({NUMERAL})", text)) and float(found[2]):
            return NumericAnswer(finite(float(found[1]) / float(found[2])))
    if "<" in text or ">" in text:
        raise Malformed("number.bound")
    raise Malformed("number.unreadable-text")


def ratio_pattern(given: float, expected: float) -> str:
    """A ratio survives a change of draw better than a difference does."""
    if not given or not expected:
        return "not zero" if given else "zero"
    return f"about {given / expected:.2g} times the right value"


@dataclass(frozen=True)
class Number(Precise[NumericAnswer]):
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

    def explained_by(
        self, given: NumericAnswer, mistaken: NumericAnswer, expected: NumericAnswer
    ) -> list[str]:
        return [""] if self.roughly(given, mistaken) else []

    def slips(self, given: float, expected: float) -> Iterator[Slip]:
        """The slips that any number may have."""
        yield "number.wrong-sign", -given
        if abs(expected) <= 1:
            yield "number.percentage", given / 100
        if abs(given) <= 1:
            yield "number.proportion", given * 100

    def diagnose(self, given: NumericAnswer, reference: Reference[NumericAnswer]) -> Verdict:
        verdict = self.compare(given, reference.reading)
        return verdict if verdict.mistake else self.screen(given) or verdict

    def compare(self, given: NumericAnswer, expected: NumericAnswer) -> Verdict:
        """How a number that does not match differs from the expected one."""
        gap, size = abs(given.value - expected.value), abs(expected.value)
        # A float shows no trailing zeros, so these messages must be true of 0.153 and of 0.1530.
        last_digit = gap <= min(1.5 * self.unit(size), size / 100)
        if self.too_short(given, expected.value) and not last_digit:
            if not self.roughly(given, expected):
                return wrong("number.one-digit", **self.asked)
            return partly(IMPRECISE, wrong("number.more-digits", **self.asked))
        by_hand = expected.by_hand
        if by_hand is not None and given.value and self.agrees(given.value, by_hand):
            return partly(IMPRECISE, wrong("number.rounded-early"))
        for code, undone in self.slips(given.value, expected.value):
            # Anything tiny agrees with a value that rounds to nothing.
            telling = math.isfinite(undone) and size > self.unit(size)
            if telling and self.roughly(NumericAnswer(undone), expected):
                return wrong(code)
        if last_digit:
            return partly(IMPRECISE, wrong("number.last-digit", **self.asked))
        if gap <= BY_HAND * size:
            return wrong("number.close")
        return wrong("number.not-right", pattern=ratio_pattern(given.value, expected.value))

    def describe(self, expected: NumericAnswer) -> str:
        return self.shown(expected.value)

    def rebuild_answer(
        self, given: NumericAnswer, reference: Reference[NumericAnswer], verdict: Verdict
    ) -> list[Any]:
        slips = {code for code, _ in self.slips(given.value, reference.reading.value)}
        slipped = any(each.message.code in slips for each in verdict.diagnoses)
        return [given.value] if verdict.credit or slipped else []

    def value(self, given: NumericAnswer) -> float:
        return given.value

    def as_typed(self, given: NumericAnswer, answer: Any, accepted: Sequence[NumericAnswer]) -> Any:
        if math.isclose(given.value, self.expect(answer).value, rel_tol=1e-11):
            return answer
        return given.value if any(self.roughly(given, each) for each in accepted) else answer

    def rounded(self, answer: Any) -> float:
        return float(self.shown(self.expect(answer).value))

    def with_rounding_allowance(
        self, expected: NumericAnswer, by_hand: NumericAnswer
    ) -> NumericAnswer:
        return replace(expected, by_hand=by_hand.value)


@dataclass(frozen=True)
class Count(NumericKind[float]):
    def instruction(self) -> str:
        return "Give a whole number."

    def read(self, evidence: Evidence) -> float:
        return round(read_number(evidence).value, 6)

    def matches(self, given: float, expected: float) -> bool:
        return given == expected

    def screen(self, given: float) -> Verdict | None:
        if not given.is_integer():
            return Malformed("number.not-whole").verdict
        return wrong("number.negative-count") if given < 0 else None

    def diagnose(self, given: float, reference: Reference) -> Verdict:
        gap = given - reference.reading
        pattern = f"{abs(gap):.0f} too {'many' if gap > 0 else 'few'}"
        if abs(gap) > 3:
            pattern = ratio_pattern(given, reference.reading)
        return self.screen(given) or wrong("number.count-not-right", pattern=pattern)

    def describe(self, expected: float) -> str:
        return f"{expected:.0f}"

    def value(self, given: float) -> int:
        return int(given)
