"""Whether a legend would lead a reader from each group's name to that group's line or points."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from refcell.answers.plot.drawing import Cloud, LegendEntry, Line, Panel
from refcell.answers.plot.labels import groups_named
from refcell.answers.plot.points import has_points
from refcell.answers.verdict import Verdict, wrong

Drawn = TypeVar("Drawn", Line, Cloud)


def _meant(entry: LegendEntry, drawn: Sequence[Drawn]) -> list[Drawn]:
    """What looks like the entry: by colour, and then by dashes and marker where those help."""
    found = [each for each in drawn if each.look.colour == entry.look.colour]
    for part in ("dashes", "marker"):
        if mark := getattr(entry.look, part):
            found = [each for each in found if getattr(each.look, part) == mark] or found
    return found


def named_lines(right: Panel) -> dict[str, list[Line]]:
    entries = [entry for entry in right.legend if entry.look.dashes] or right.legend
    return {entry.text: lines for entry in entries if (lines := _meant(entry, right.fits))}


def named_groups(right: Panel) -> dict[str, list[Line]] | dict[str, list[Cloud]]:
    """The reference's lines by name, or its points by name if the legend names no line."""
    clouds = {entry.text: _meant(entry, right.clouds) for entry in right.legend}
    return named_lines(right) or {name: found for name, found in clouds.items() if found}


def legend_fault(given: Panel, right: Panel, copies: Mapping[Line, list[Line]]) -> Verdict | None:
    """`copies` holds the learner's lines that lie on each of the reference's."""
    groups: Mapping[str, Sequence[Any]] = named_groups(right)
    if not groups:
        return None
    if not given.legend:
        return wrong("plot.no-legend")
    names = list(groups)

    def leads_to(entry: LegendEntry, members: Sequence[Any]) -> bool:
        if isinstance(members[0], Cloud):
            wanted = np.vstack([cloud.xy for cloud in members])
            return has_points(_meant(entry, given.clouds), wanted)
        return any(line in copies[fit] for fit in members for line in _meant(entry, given.lines))

    def shown(entry: LegendEntry) -> set[str]:
        return {name for name, members in groups.items() if leads_to(entry, members)}

    if len(names) == 1:
        claims = [(entry, names[0], shown(entry)) for entry in given.legend]
    else:
        meanings = zip(
            given.legend, groups_named([e.text for e in given.legend], names), strict=True
        )
        claims = [(entry, names[i], shown(entry)) for entry, i in meanings if i is not None]
    clear = {name for _, name, found in claims if _is_clear(name, found, groups, copies)}
    for entry, name, found in claims:
        # Points may share a colour with another group's line, if the lines have their own entries.
        if len(found) == 1 and name not in found and (entry.look.dashes or name not in clear):
            return wrong("plot.legend-swapped", entry=entry.text)
    if clear == set(names):
        return None
    if {name for _, name, _ in claims} != set(names):
        return wrong("plot.legend-incomplete")
    drawn = {lines[0] for lines in copies.values() if lines}
    shared = len({line.look.colour for line in drawn}) < len(drawn) and len(names) > 1
    return wrong("plot.shared-colour" if shared else "plot.legend-unclear")


def _is_clear(
    name: str, found: set[str], groups: Mapping[str, Sequence], copies: Mapping[Line, list[Line]]
) -> bool:
    """Whether an entry leads to its own group alone, but for lines that coincide with that."""

    def lines(group: str) -> set[Line]:
        return {line for member in groups[group] for line in copies.get(member, [])}

    return name in found and all(other == name or lines(other) & lines(name) for other in found)
