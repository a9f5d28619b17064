"""Defines the kinds of answer that lie between 0 and 1: Probability and PValue."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from refcell.answers.evidence import Evidence
from refcell.answers.number import Number, NumericAnswer, Slip, read_number
from refcell.answers.verdict import Verdict, wrong

EPSILON = sys.float_info.epsilon


@dataclass(frozen=True)
class Probability(Number):
    usual: ClassVar[tuple[str, int]] = ("decimals", 4)
    noun: ClassVar[str] = "probability"

    def instruction(self) -> str:
        return f"Give a number between 0 and 1, {self.precision()}."

    def read(self, evidence: Evidence) -> NumericAnswer:
        return read_number(evidence, percent=100)

    def size(self, value: float) -> float:
        """Returns the distance to the nearer of 0 and 1. Errors are judged relative to this."""
        return min(abs(value), abs(1 - value)) if value <= 1 else value

    def screen(self, given: NumericAnswer) -> Verdict | None:
        if -1e-12 <= given.value <= 1 + 1e-12:
            return None
        beyond = "above-one" if given.value > 1 else "negative"
        return wrong(f"number.{self.noun}-{beyond}")

    def slips(self, expected: float) -> Iterator[Slip]:
        yield "number.event-flipped", 1 - expected
        yield "number.percentage", expected * 100
        yield "number.wrong-sign", -expected


@dataclass(frozen=True)
class PValue(Probability):
    usual: ClassVar[tuple[str, int]] = ("digits", 3)
    noun: ClassVar[str] = "p-value"

    def instruction(self) -> str:
        return f"Give the p-value {self.precision()}, however small it is."

    def agrees(self, given: float, expected: float) -> bool:
        if expected < 1e-300:  # too small for a float to hold
            return 0 <= given < 1e-300 or super().agrees(given, expected) and not self.digits
        # Far out in a tail, the third decimal of the statistic moves the third figure of p.
        statistic = math.sqrt(-2 * math.log(min(expected, 1)))
        slack = expected * statistic * 0.0005
        if expected > 100 * EPSILON:
            slack += EPSILON  # what `1 - cdf` loses
        return (
            super().agrees(given, expected)
            or abs(given - expected) <= self.unit(expected) / 2 + slack
        )

    def slips(self, expected: float) -> Iterator[Slip]:
        yield "number.other-tail", 1 - expected
        yield "number.percentage", expected * 100

    def screen(self, given: NumericAnswer) -> Verdict | None:
        if given.value == 0 and self.digits:
            return wrong("number.p-value-zero")
        return super().screen(given)

    def compare(self, given: NumericAnswer, expected: NumericAnswer) -> Verdict:
        lost = given.value <= 100 * EPSILON and (given.value * 2 / EPSILON % 1 == 0)
        if lost and given.value > 0 and expected.value <= 100 * EPSILON:
            return wrong("number.p-value-lost")
        return super().compare(given, expected)
