"""Reads an exercise's `rubric` lines as items that a marker can tick."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_POINTS = re.compile(r"(?is)\s*([-+−]?\d*[.,]?\d+)\s*(?:points?|pts?\.?|marks?)\s*[:.–—-]?\s*(.+)")


class DeclaredItem(NamedTuple):
    text: str
    share: float  # a share of the part's points, so that it scales when they change


def declared_items(lines: Sequence[str], points: float) -> list[DeclaredItem]:
    """Parses rubric lines such as "1 point: ..." into items, for a part that is worth `points`.

    Any points left over are divided equally among the lines that give no number.
    """
    found = [_POINTS.fullmatch(line) for line in lines]
    stated = [float(it[1].replace(",", ".").replace("−", "-")) if it else None for it in found]
    left = max(0, points - sum(max(0, each) for each in stated if each))
    items = []
    for line, match, worth in zip(lines, found, stated, strict=True):
        worth = left / stated.count(None) if worth is None else worth
        items.append(DeclaredItem(match[2] if match else line, worth / points if points else 0))
    return items
