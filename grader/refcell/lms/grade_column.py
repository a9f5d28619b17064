"""A gradebook's column of grades, and the numbers in it."""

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
        """The maximum as a number. None if grades cannot be scaled to it."""
        return self.given_points or read_number(self.maximum or "") or None


def read_number(text: str) -> float | None:
    """The number in a cell, or None. Its last point or comma is taken for the decimal mark."""
    if not NUMBER.fullmatch(text):
        return None
    return float(re.sub(r"[.,](?=.*[.,])", "", text).replace(",", "."))
