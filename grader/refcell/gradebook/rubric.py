"""Defines a part's rubric, and works out the points for the items that a marker ticked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isclose
from typing import NamedTuple

from refcell.exercises.rubric_lines import DeclaredItem
from refcell.files import digest

ADDED_AT_THE_DESK = 1000  # the place of such an item, which puts it after the declared lines


class Ticks(NamedTuple):
    items: tuple[str, ...]  # their ids
    offered: tuple[str, ...]  # the ids of all the items that the marker saw
    adjustment: float = 0.0  # a further share of the part's points, given or taken by hand


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    share: float  # of the part's points; below 0 for a deduction
    place: int = ADDED_AT_THE_DESK
    line: DeclaredItem | None = None  # the line in solutions/ that it came from, if that remains
    removed: bool = False  # it no longer counts in any mark
    replaced: bool = False  # it is no longer offered, but it counts in the marks that ticked it


class ItemEarned(NamedTuple):
    """Holds one rubric item as a student's feedback shows it, with whether it was ticked."""

    text: str
    points: float
    ticked: bool


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...] = ()

    @property
    def in_use(self) -> list[Item]:
        return [item for item in self.items if not item.removed and not item.replaced]

    def points(self, ticks: Ticks, out_of: float) -> float:
        """Returns the points that the ticked items earn, limited to between 0 and `out_of`."""
        share = sum(it.share for it in self.items if it.id in ticks.items and not it.removed)
        return round(min(1, max(0, share + ticks.adjustment)) * out_of, 4)

    def earned(self, ticks: Ticks, out_of: float) -> list[ItemEarned]:
        """Lists the rubric items to show in a student's feedback. These are the items that the
        rubric had when the answer was marked, except for deductions that the marker did not tick.
        """
        return [
            ItemEarned(item.text, item.share * out_of, item.id in ticks.items)
            for item in self.items
            if not item.removed
            if item.id in ticks.items or (item.share >= 0 and item.id in ticks.offered)
        ]

    def has_grown_since(self, ticks: Ticks | None) -> bool:
        return bool(ticks and any(item.id not in ticks.offered for item in self.in_use))

    def changes_to_follow(self, lines: Sequence[DeclaredItem]) -> list[Item]:
        """Returns the items to add or update so that the rubric matches its `lines` in solutions/.

        Markers' ticks carry over to a line only if its wording matches the old item's, because new
        wording may ask for something else. An edit made at the marking desk lasts until that item's
        line in solutions/ changes.
        """
        unmatched, wanted = list(self.items), []
        for place, line in enumerate(lines):
            same = [it for it in unmatched if it.line == line]
            worded = [it for it in unmatched if _words(line.text) in _wordings(it)]
            if match := next(iter(same + worded), None):
                unmatched.remove(match)
            id = match.id if match else digest([repr((line, place, len(self.items))).encode()])[:8]
            wanted.append(replace(same[0], place=place) if same else Item(id, *line, place, line))
        has_new_line = not {it.id for it in wanted} <= {it.id for it in self.items}
        for item in (each for each in unmatched if each.line):
            is_removed = item.removed or not has_new_line
            wanted.append(replace(item, line=None, removed=is_removed, replaced=not is_removed))
        return [item for item in wanted if item not in self.items]

    def changes_to_use(self, items: Sequence[Item]) -> list[Item]:
        """Returns the items to add, update or flag as removed to make the rubric just `items`."""
        known, given = {it.id: it for it in self.items}, {it.id for it in items}
        changes = [replace(it, removed=True) for it in self.in_use if it.id not in given]
        for item in items:
            old = known.get(item.id)
            is_same = old and old.text == item.text and isclose(old.share, item.share, abs_tol=1e-6)
            if old not in self.in_use or not is_same:
                changes.append(replace(item, place=old.place, line=old.line) if old else item)
        return changes


def _words(text: str) -> list[str]:
    return text.casefold().rstrip(". ").split()


def _wordings(item: Item) -> list[list[str]]:
    return [_words(item.text), _words((item.line or item).text)]
