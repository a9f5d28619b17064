"""Defines Outline, a summary of an assignment's parts and points that is quick to load.

It is enough to add up grades and to tell if they are out of date, and it can be saved to disk. A
full GradingPlan takes seconds to load, since it runs the solutions.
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
        """Gives a hash of every part's solution and points. The checker's code is not in it."""
        counted = [(name, part.key, part.points) for name, part in self.parts.items()]
        return digest([repr(counted).encode()])
