"""Personal numbers: each id's own rows and quantities.

Every choice is read off SHA-256, so no library version or platform can change a draw.
"""

import hashlib
import inspect
import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import Any

import pandas as pd


def plain_id(student_id: object) -> str:
    """An id without its case and spaces. None and `...` are the empty id."""
    text = "" if student_id is None or student_id is ... else str(student_id)
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def _lot(seed: str) -> int:
    return int.from_bytes(hashlib.sha256(seed.encode(errors="replace")).digest()[:8], "big")


@dataclass(frozen=True)
class Sample:
    """A share of the rows of every combination of the `by` columns, so that none goes missing."""

    share: float
    by: Sequence[str] = ()
    at_least: int = 4

    def take(self, frame: pd.DataFrame, seed: str) -> pd.DataFrame:
        strata: dict[tuple[str, ...], list[int]] = {}
        columns = [frame[column].tolist() for column in self.by]
        for row in range(len(frame)):
            strata.setdefault(tuple(str(column[row]) for column in columns), []).append(row)
        kept = []
        for rows in strata.values():
            size = max(self.at_least, math.ceil(Decimal(str(self.share)) * len(rows)))
            kept += sorted(rows, key=lambda row: _lot(f"{seed}|{row}"))[:size]
        return frame.iloc[sorted(kept)].reset_index(drop=True)


@dataclass(frozen=True)
class OneOf:
    """A quantity drawn from a list of numbers or labels."""

    values: Sequence[float | str]

    def pick(self, seed: str) -> float | str:
        return self.values[_lot(seed) % len(self.values)]


def Between(low: float, high: float, step: float) -> OneOf:
    """A quantity from `low` to `high` inclusive, in steps."""
    start, stop, stride = (Decimal(str(number)) for number in (low, high, step))
    number = int if isinstance(low, int) and isinstance(step, int) else float
    return OneOf([number(start + stride * i) for i in range(int((stop - start) / stride) + 1)])


@dataclass(frozen=True)
class Assignment:
    """What a homework file declares besides its exercises."""

    title: str
    introduction: str
    samples: Mapping[str, Sample]
    quantities: Mapping[str, OneOf] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "introduction", inspect.cleandoc(self.introduction))

    def draw(self, data: Mapping[str, pd.DataFrame], seed: str | None) -> dict[str, Any]:
        """Rows and quantities by name. With no seed: all the rows, and the same quantities."""
        rows = {
            name: data[name].copy() if seed is None else sample.take(data[name], f"{seed}|{name}")
            for name, sample in self.samples.items()
        }
        return rows | {name: one.pick(f"{seed}|{name}") for name, one in self.quantities.items()}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Assignment":
        return cls(
            saved["title"],
            saved["introduction"],
            {name: Sample(**sample) for name, sample in saved["samples"].items()},
            {name: OneOf(**quantity) for name, quantity in saved["quantities"].items()},
        )


def seed_for(course: str, assignment: str, student_id: object) -> str:
    return f"{course}|{assignment}|{plain_id(student_id)}"
