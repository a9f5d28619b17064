"""Highlights the numbers in a student's text that agree with values from their own data.

A *figure* is such a value: a number in the model answer, say, or a column's mean. The marker still
has to judge whether the number is used rightly.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from html import escape
from typing import NamedTuple

from refcell.grading.html_text import rewrite_text

# Among many figures, one would often agree with a number of two digits by chance.
DIGITS_AMONG_FEW, DIGITS_AMONG_MANY = 2, 3
_NUMBER = re.compile(
    r"""(?<![\w.])(?P<sign>[-−])?
    (?P<digits>[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d{1,15})?|\d{1,15}[.,]\d{1,15}|\.\d{1,15}|\d{1,15})
    (?:[eE](?P<power>[-+]?\d{1,2}))?(?!\d|\.\d)""",
    re.VERBOSE | re.ASCII,
)


class QuotedNumber(NamedTuple):
    value: float
    unit: float  # that of its last digit; 0 if it is exact


@dataclass(frozen=True)
class Figure:
    number: QuotedNumber
    source: str  # what it is, as in "the model answer"
    digits: int = DIGITS_AMONG_MANY  # those that have to agree


def numbers_in(text: str) -> Iterator[QuotedNumber]:
    return map(_number, _NUMBER.finditer(text))


def figures_in(text: str, source: str, digits: int = DIGITS_AMONG_MANY) -> list[Figure]:
    words = re.sub(r"data:image/\S+", "", text)  # a model answer may have pictures in it
    return [Figure(number, source, digits) for number in numbers_in(words)]


def _number(found: re.Match[str]) -> QuotedNumber:
    digits = found["digits"]
    has_thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits)
    digits = digits.replace(",", "" if has_thousands else ".")
    power, sign = int(found["power"] or 0), "-" if found["sign"] else ""
    return QuotedNumber(
        float(f"{sign}{digits}e{power}"), 10.0 ** (power - len(digits.partition(".")[2]))
    )


def agrees(given: QuotedNumber, figure: Figure) -> bool:
    """True if a number that a student wrote equals a known value, allowing for rounding.

    They are compared at the precision of the less precise one, and too few digits never agree. A
    number with no sign may stand for a negative one, as in "falls by 1.2".
    """
    unit = max(given.unit, figure.number.unit)
    value = abs(figure.number.value) if given.value > 0 else figure.number.value
    steps = round(abs(given.value) / unit)
    is_small_p = figure.digits == DIGITS_AMONG_FEW and steps > 0 and unit <= 0.01
    if steps < 10 ** (figure.digits - 1) and not is_small_p:
        return False
    return math.isclose(given.value, value, rel_tol=0, abs_tol=unit * 0.500001)


class Highlighter:
    """Highlights the numbers in a student's answer that match known values, and records them."""

    def __init__(
        self, question: str, figures: list[Figure], more: Callable[[], Iterable[Figure]] = tuple
    ) -> None:
        """Stores the known values to look for, and the numbers in `question`, which are ignored.

        `more` returns further values that are slow to compute, so it is called only when needed.
        """
        self._given = set(numbers_in(question))
        self._figures, self._more = figures, cache(lambda: list(more()))
        self.agreeing: dict[str, Figure] = {}  # by the number, as it was typed
        self.unmatched: list[str] = []  # decimals that agree with nothing

    def figure_for(self, number: QuotedNumber) -> Figure | None:
        """Returns the known value that `number` matches, or None.

        A number that the question itself states is never matched.
        """
        if number in self._given:
            return None
        found = next((each for each in self._figures if agrees(number, each)), None)
        if found or abs(number.value) / number.unit < 10 ** (DIGITS_AMONG_MANY - 1):
            return found
        return next((each for each in self._more() if agrees(number, each)), None)

    def answer(self, html: str) -> str:
        """Highlights numbers that match known values, and underlines decimals that match none."""
        has_figures = any(each.digits == DIGITS_AMONG_FEW for each in self._figures)

        def marked(found: re.Match[str]) -> str:
            number = _number(found)
            if figure := self.figure_for(number):
                self.agreeing.setdefault(found[0], figure)
                return f'<mark title="Agrees with {escape(figure.source)}">{found[0]}</mark>'
            is_telling = number.unit < 1 and abs(number.value) >= 10 * number.unit
            if not has_figures or not is_telling or number in self._given:
                return found[0]
            self.unmatched += [] if found[0] in self.unmatched else [found[0]]
            return f'<u class="unmatched">{found[0]}</u>'

        return _marked_up(html, marked)

    def model_answer(self, html: str) -> str:
        """Highlights the model answer's numbers that the student quoted. Call `answer` first."""
        quoted = {figure.number for figure in self.agreeing.values()}
        return _marked_up(
            html, lambda it: f"<mark>{it[0]}</mark>" if _number(it) in quoted else it[0]
        )


def _marked_up(html: str, marked: Callable[[re.Match[str]], str]) -> str:
    return rewrite_text(html, lambda text: _NUMBER.sub(marked, escape(text, quote=False)))
