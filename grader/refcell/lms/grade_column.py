"""Describes a gradebook's column of grades, and reads and writes the numbers in it."""

import re
from dataclasses import dataclass

NUMBER = re.compile(r"\d[\d.,]*")


@dataclass(frozen=True)
class GradeColumn:
    at: int  # its position in each row
    title: str  # the assignment's name, without what the LMS adds to it
    maximum: str | None = None  # as the file writes it; None if it states none
    given_points: float | None = None  # the maximum according to the instructor

    @property
    def points(self) -> float | None:
        """Gives what the column is out of, or None if that is missing, zero or unreadable."""
        return self.given_points or read_number(self.maximum or "") or None


def read_number(text: str) -> float | None:
    """Returns the number in a cell, or None. Its last point or comma is the decimal mark."""
    if not NUMBER.fullmatch(text):
        return None
    return float(re.sub(r"[.,](?=.*[.,])", "", text).replace(",", "."))


def as_cell(grade: float) -> str:
    """Writes a grade with up to two decimals, and a point as the decimal mark."""
    return f"{grade:.2f}".rstrip("0").rstrip(".")
