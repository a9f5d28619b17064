"""Converts a CSV file's columns to factors, numbers or text. An ambiguous value is an error."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from refcell.errors import RefcellError
from refcell.sheets.sheet import Sheet

MISSING = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"}
# Among numbers these too mean missing. Among text they may be levels, as None is of AirBags.
MISSING_NUMBER = MISSING | {"na", "None", "none", "null", ".", "-", "–", "—", "?"}


def _number(mark: str, thousands: str) -> re.Pattern[str]:
    """Returns a pattern for numbers with this decimal mark and this thousands separator."""
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands} \u202f']\d{{3}})+|\d+"
    return re.compile(rf"[-+−]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?")


_WRITTEN_WITH = {".": _number(".", ","), ",": _number(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("−", "-", ", \u202f'"),
    ",": str.maketrans("−,", "-.", ". \u202f'"),
}
_CODE = re.compile(r"0\d\d+")  # such as a postcode, whose zeros a number would lose


@dataclass(frozen=True)
class Column:
    sheet: Sheet
    name: str
    cells: Sequence[str]

    @cached_property
    def values(self) -> set[str]:
        """Gives the column's distinct cells, leaving out any that could mean a missing value."""
        return set(self.cells) - MISSING_NUMBER

    @cached_property
    def numbers(self) -> dict[str, set[str]]:
        """Maps "." and "," to the values that are valid numbers with that as the decimal point."""
        return {mark: set(filter(it.fullmatch, self.values)) for mark, it in _WRITTEN_WITH.items()}

    @property
    def marks(self) -> list[str]:
        """Lists which of "." and "," could be the decimal point, if every value is a number."""
        return [mark for mark, numbers in self.numbers.items() if numbers == self.values]

    @property
    def holds_codes(self) -> bool:
        """True if the values are labels like 007: all are digits, and some have a leading zero."""
        return all(map(str.isdigit, self.values)) and any(map(_CODE.fullmatch, self.values))

    @staticmethod
    def number(value: str, mark: str) -> float:
        return float(value.translate(_TO_PYTHON[mark]))

    def error(self, values: Collection[str], problem: str) -> RefcellError:
        """Builds an error that names the line of the first cell holding one of these values."""
        at = next(at for at, cell in enumerate(self.cells) if cell in values)
        return self.sheet.error(self.sheet.rows[at], f"{self.name} is {self.cells[at]!r}{problem}")

    def as_factor(self, levels: list[str]) -> list[str | None]:
        """Returns each cell's level, or None if it is missing. Raises at an unknown level."""
        read = dict.fromkeys(MISSING) | {level: level for level in levels}
        if strays := set(self.cells) - set(read):
            raise self.error(strays, f", not one of the codebook's levels: {', '.join(levels)}.")
        return [read[cell] for cell in self.cells]

    def as_text(self, missing: Collection[str] = MISSING) -> list[str | None]:
        return [None if cell in missing else cell for cell in self.cells]

    def as_numbers_or_text(self, file_marks: Collection[str]) -> Sequence[float | str | None]:
        """Returns the column as numbers if every cell is one, or else as text. Missing is None.

        `file_marks` are the decimal points ("." or ",") that the file's other columns are known to
        use. They settle whether a value such as 1,234 has decimals or thousands.
        """
        if not self.marks or (not self.values and set(self.cells) - MISSING):
            self._refuse_spoilt_numbers()
            return self.as_text()
        marks = [mark for mark in self.marks if mark in file_marks] or self.marks
        if len(marks) > 1:
            # 1.234 is a decimal unless semicolons hint at a country where it is over a thousand.
            doubtful = ",." if self.sheet.separator == ";" else ","
            if unclear := [value for value in self.values if any(it in value for it in doubtful)]:
                raise self.error(
                    unclear,
                    ", which could have decimals or thousands. "
                    "Save the file with no thousands separator, or with another decimal place.",
                )
        plain = {value: value.translate(_TO_PYTHON[marks[0]]) for value in self.values}
        whole = all(text.lstrip("+-").isdigit() for text in plain.values())
        read = {value: int(text) if whole else float(text) for value, text in plain.items()}
        return [read.get(cell) for cell in self.cells]

    def _refuse_spoilt_numbers(self) -> None:
        """Raises if a column looks like numbers with a few typos, such as 12, 15 and "1O".

        That is when at least half of its values are numbers, but not all. Read as text, the column
        would enter a model as a factor, with no warning.
        """
        numbers = max(self.numbers.values(), key=len)
        others = self.values - numbers
        counts = Counter(self.cells)
        if numbers and sum(counts[it] for it in numbers) >= sum(counts[it] for it in others):
            raise self.error(
                others,
                ", not a number like the rest. Mend it or, to keep the column as text, put "
                f'text = ["{self.name}"] under [{self.sheet.path.stem}] in the codebook.',
            )


def decimal_marks(columns: list[Column]) -> set[str]:
    """Returns which of "." and "," some column unambiguously uses as its decimal point."""
    return {column.marks[0] for column in columns if len(column.marks) == 1}
