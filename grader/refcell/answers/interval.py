"""Defines the kind of answer that has a low and a high end, such as a confidence interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from refcell.answers.evidence import Evidence, is_blank, plain
from refcell.answers.kind import Reference
from refcell.answers.number import Number, NumericAnswer, read_number
from refcell.answers.numerals import ends_in
from refcell.answers.precision import Precise
from refcell.answers.reading import entries, not_a, text_of, unwrapped
from refcell.answers.verdict import Malformed, Verdict, after, diagnosis, partly, wrong

Ends = tuple[NumericAnswer, NumericAnswer]


@dataclass(frozen=True)
class Interval(Precise[Ends]):
    usual: ClassVar[tuple[str, int]] = ("decimals", 2)

    @property
    def end(self) -> Number:
        return Number(self.decimals, self.digits)

    def instruction(self) -> str:
        return f"Give the two ends as `(low, high)`, each {self.precision()}."

    def blank(self) -> str:
        return "(..., ...)"

    def read(self, evidence: Evidence) -> Ends:
        evidence = unwrapped(evidence)
        if evidence["type"] == "text":
            if not (ends := ends_in(text_of(evidence))):
                raise Malformed("interval.unreadable-text")
            items = [plain(end) for end in ends]
        elif inside := entries(evidence):
            items = inside[1]
        else:
            raise not_a("interval", evidence)
        if any((row := entries(item)) and len(row[1]) > 1 for item in items):
            raise Malformed("interval.several-rows")
        if len(items) != 2:
            raise Malformed("interval.not-two")
        if any(map(is_blank, items)):
            raise Malformed("interval.end-blank")
        low, high = sorted(map(read_number, items), key=lambda end: end.value)
        return low, high

    def matches(self, given: Ends, expected: Ends) -> bool:
        return all(map(self.end.matches, given, expected))

    def expect(self, answer: Any) -> Ends:
        # this is far quicker than capturing evidence
        if isinstance(answer, tuple) and len(answer) == 2:
            low, high = sorted(map(self.end.expect, answer), key=lambda end: end.value)
            return low, high
        return super().expect(answer)

    def is_same(self, one: Ends, other: Ends) -> bool:
        return all(map(self.end.is_same, one, other))

    def coincidence(self, given: Ends, mistaken: Ends) -> float | None:
        low, high = map(self.end.coincidence, given, mistaken)
        if low is None or high is None:
            return None
        # Many wrong intervals have the right centre, so it is the width that tells them apart.
        blur = max(low * abs(mistaken[0].value), high * abs(mistaken[1].value))
        return min(1, blur / (mistaken[1].value - mistaken[0].value or blur or 1))

    def is_guess(self, given: Ends, expected: Ends) -> bool:
        return all(map(self.end.is_guess, given, expected))

    def diagnose(self, given: Ends, reference: Reference) -> Verdict:
        expected: Ends = reference.reading
        low, high = (end.value for end in given)
        if all(map(self.end.roughly, (NumericAnswer(-high), NumericAnswer(-low)), expected)):
            return wrong("interval.wrong-sign")
        faults = {
            side: self.end.compare(end, right)
            for side, end, right in zip(("lower", "upper"), given, expected, strict=True)
            if not self.end.matches(end, right)
        }
        side, first = next(iter(faults.items()))
        credit = (2 - len(faults) + sum(each.credit for each in faults.values())) / 2
        if len(faults) == 1:
            if first.mistake:
                return partly(credit, after(diagnosis("interval.at-end", side=side), first))
            return partly(credit, wrong("interval.one-end", f"{side} end only", side=side))
        if first.mistake and first.mistakes == faults["upper"].mistakes:
            return partly(credit, first)
        if all(each.credit for each in faults.values()):
            return partly(credit, wrong("number.last-digit", "out in the last digit", **self.asked))
        right_low, right_high = self.value(expected)
        off_centre = abs(low + high - right_low - right_high) / 2
        centred = off_centre <= max(self.unit(right_low), self.unit(right_high))
        width = (high - low) / (right_high - right_low or 1)
        if not centred:
            return wrong("interval.neither-end", pattern=f"off centre, {width:.1g} times as wide")
        return wrong(
            "interval.too-wide" if width > 1 else "interval.too-narrow",
            pattern=f"right centre, {width:.2g} times as wide",
        )

    def describe(self, expected: Ends) -> str:
        return f"({self.shown(expected[0].value)}, {self.shown(expected[1].value)})"

    def value(self, given: Ends) -> tuple[float, float]:
        return given[0].value, given[1].value

    def as_typed(self, given: Ends, answer: Any, accepted: Sequence[Ends]) -> Any:
        exact = self.value(self.expect(answer))
        typed = tuple(
            self.end.as_typed(given[i], exact[i], [each[i] for each in accepted]) for i in (0, 1)
        )
        return answer if typed == exact else typed

    def rounded(self, answer: Any) -> tuple[float, ...]:
        return tuple(map(self.end.rounded, self.value(self.expect(answer))))

    def with_rounding_allowance(self, expected: Ends, by_hand: Ends) -> Ends:
        low, high = map(self.end.with_rounding_allowance, expected, by_hand)
        return low, high
