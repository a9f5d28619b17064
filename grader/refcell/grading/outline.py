"""Defines Outline, the small part of a GradingPlan that is needed to add up grades and tell if they
are current.

A plan takes seconds to load, since it runs the solutions. An outline can be stored and read back.
"""

from functools import cached_property

from pydantic import BaseModel

from refcell.exercises.rubric_lines import DeclaredItem
from refcell.files import digest


class PartOutline(BaseModel):
    number: int  # as the students saw it, whatever has been dropped since
    title: str
    written: bool
    reread: str
    points: float
    key: str  # a digest of its solution and all that the solution depends on
    rubric: list[DeclaredItem] = []
    prompt: str = ""  # with `{name}` for each quantity; empty if only the notebook has it


class Outline(BaseModel):
    title: str
    personal: bool  # each student has their own numbers
    release: str  # a digest of the draws and the parts that the students were given
    parts: dict[str, PartOutline]  # without any dropped parts

    @cached_property
    def points(self) -> dict[str, float]:
        return {name: part.points for name, part in self.parts.items()}

    @cached_property
    def digest(self) -> str:
        """Gives a hash of every part's key and points. It does not change when the checker does."""
        counted = [(name, part.key, part.points) for name, part in self.parts.items()]
        return digest([repr(counted).encode()])
