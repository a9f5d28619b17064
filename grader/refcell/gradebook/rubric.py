"""A part's rubric, the items that a marker has ticked, and the points that those come to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from math import isclose
from typing import NamedTuple

from pydantic import TypeAdapter

from refcell.exercises.rubric_lines import DeclaredItem
from refcell.files import digest


class Ticks(NamedTuple):
    items: tuple[str, ...]  # their ids
    offered: tuple[str, ...]  # those of all the items that the marker saw
    adjustment: float = 0.0  # a further share of the part's points, given or taken by hand


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    share: float  # of the part's points; below 0 for a deduction
    removed: bool = False  # it keeps its ticks, so that removing it can be undone


class ItemEarned(NamedTuple):
    """A line of a student's feedback."""

    text: str
    points: float
    ticked: bool


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...] = ()  # first one for each declared line, in their order
    declared: tuple[DeclaredItem, ...] = ()  # the lines in solutions/ that it has taken in

    @property
    def in_use(self) -> list[Item]:
        return [item for item in self.items if not item.removed]

    def points(self, ticks: Ticks, out_of: float) -> float:
        """What the ticks come to, kept between nothing and full points."""
        share = sum(item.share for item in self.in_use if item.id in ticks.items)
        return round(min(1, max(0, share + ticks.adjustment)) * out_of, 4)

    def explains(self, ticks: Ticks | None, points: float | None, out_of: float) -> bool:
        """Ticks stand while they add up to the mark. One typed in Formgrader may overrule them."""
        if ticks is None or points is None:
            return False
        return isclose(self.points(ticks, out_of), points, abs_tol=1e-3)

    def earned(self, ticks: Ticks, out_of: float) -> list[ItemEarned]:
        """Every item that the marker saw, apart from the deductions that were not made."""
        return [
            ItemEarned(item.text, item.share * out_of, item.id in ticks.items)
            for item in self.in_use
            if item.id in ticks.items or (item.share >= 0 and item.id in ticks.offered)
        ]

    def has_grown_since(self, ticks: Ticks | None) -> bool:
        return bool(ticks and any(item.id not in ticks.offered for item in self.in_use))

    def following(self, declared: Sequence[DeclaredItem]) -> "Rubric":
        """The rubric once it has taken in the lines that solutions/ has now.

        A line that was edited keeps its ticks. What was added or edited at the desk stays, unless
        its own line has changed since.
        """
        was, kept = _places_before(self.declared, declared), []
        for at, line in enumerate(declared):
            if at not in was:
                kept.append(Item(digest([repr((line, at, len(self.items))).encode()])[:8], *line))
            elif line == self.declared[was[at]]:
                kept.append(self.items[was[at]])
            else:
                kept.append(Item(self.items[was[at]].id, *line))
        for at, item in enumerate(self.items):
            if at not in was.values():
                kept.append(replace(item, removed=True) if at < len(self.declared) else item)
        return Rubric(tuple(kept), tuple(declared))

    def edited(self, items: Sequence[Item]) -> "Rubric":
        """The rubric with these items in use. Those that it already has keep their places."""
        given = {item.id: item for item in items}
        old = [given.pop(item.id, replace(item, removed=True)) for item in self.items]
        return Rubric((*old, *given.values()), self.declared)


RUBRIC_JSON = TypeAdapter(Rubric)


def _places_before(old: Sequence[DeclaredItem], new: Sequence[DeclaredItem]) -> dict[int, int]:
    """Pairs the places of new lines with those of old ones, the most alike first."""
    pairs = sorted(
        (-SequenceMatcher(None, was.text.split(), now.text.split()).ratio(), abs(i - j), i, j)
        for i, was in enumerate(old)
        for j, now in enumerate(new)
    )
    found: dict[int, int] = {}
    for *_, before, at in pairs:
        if at not in found and before not in found.values():
            found[at] = before
    return found
