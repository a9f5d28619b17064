"""Works out the tolerance for a numeric answer from the precision that the question asks for."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from refcell.answers.kind import NumericKind, Reading
from refcell.errors import RefcellError
from refcell.wording.message import message

# This is in units of the last place asked for: a half for rounding, and a tenth for hand
# arithmetic.
TOLERANCE = 0.6


@dataclass(frozen=True)
class Precise(NumericKind[Reading]):
    """Extends NumericKind with a required number of `decimals` or significant `digits`."""

    decimals: int | None = None
    digits: int | None = None
    usual: ClassVar[tuple[str, int]] = ("digits", 4)

    def __post_init__(self) -> None:
        if self.decimals is None and self.digits is None:
            object.__setattr__(self, *self.usual)
        by_decimals = self.digits is None and self.decimals in range(11)
        if not (by_decimals or (self.decimals is None and self.digits in range(1, 11))):
            raise RefcellError("Give either decimals (0 to 10) or digits (1 to 10).")

    def precision(self) -> str:
        """Returns the phrase that states the precision, such as "to 3 decimal places"."""
        return str(message(self.asked["precision"], **self.asked))

    @property
    def asked(self) -> dict[str, Any]:
        """Gives the `precision` and `count` fields that fill in a message's phrase such as "to 3
        decimal places".
        """
        code = "to-digits" if self.digits else "to-decimals" if self.decimals else "to-whole"
        return {"precision": f"number.{code}", "count": self.digits or self.decimals}

    def places(self, value: float) -> int:
        """Returns how many decimal places are asked for in a value of this size."""
        if self.digits is None:
            return self.decimals or 0
        return self.digits - 1 - math.floor(math.log10(abs(value))) if value else 12

    def unit(self, value: float) -> float:
        """Returns one unit in the last place asked for, such as 0.01 for two decimals."""
        return 10.0 ** -self.places(value)

    def agrees(self, given: float, expected: float) -> bool:
        # To three figures 9.99 is not 10.04, although it is within half a unit of it.
        unit = self.unit(min(abs(given), abs(expected)) or expected) if expected else self.unit(0)
        return abs(given - expected) <= TOLERANCE * unit

    def shown(self, value: float) -> str:
        if self.digits:
            return f"{value:#.{self.digits}g}".replace(".e", "e").rstrip(".")
        return f"{value:z.{self.decimals}f}"
