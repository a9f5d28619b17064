"""Finds the rows of a data set that are not observations: units, totals and footnotes."""

import re
from collections.abc import Mapping, Sequence

from refcell.sheets.columns import MISSING, MISSING_NUMBER, Column
from refcell.sheets.sheet import Sheet
from refcell.text import simplified

_TOTALS = {"total", "totals", "grandtotal", "sum"}
_AVERAGES = {"mean", "average"}  # these may also be a rating, or a name
_LAST_ROWS = 4  # a mean may have a few more statistics below it
_NO_VALUE = re.compile(r"[-–—_=:]+|\(.*\)|\[.*\]")
_FOOTNOTE = re.compile(r"(sources?|notes?|data)\s*:|[*†]", re.IGNORECASE)
_OR_DECLARE = "If it is one, list that column's levels in the codebook, or list it under `text`."


def refuse_stray_rows(
    sheet: Sheet, columns: Mapping[str, Column], declared: Mapping[str, Sequence[str]]
) -> None:
    """Raises if the first row holds units, or one of the last holds a total, a mean or a footnote.

    `declared` lists, by column, the values that the codebook says are real.
    """
    if len(columns) > 1 and len(sheet.rows) > 1 and _starts_with_units(columns, declared):
        problem = "it has no values, as a row of units has none. Delete it."
        raise sheet.error(sheet.rows[0], problem)
    for at in range(len(sheet.rows))[-_LAST_ROWS:]:
        filled = [column for column in columns.values() if column.cells[at] not in MISSING]
        if not filled or (label := filled[0].cells[at]) in declared.get(filled[0].name, ()):
            continue
        is_note = len(filled) == 1 < len(columns) and _FOOTNOTE.match(label)
        is_summary = filled[0].cells.count(label) == 1 and (
            simplified(label) in _TOTALS
            or (simplified(label) in _AVERAGES and any(_is_mean(each, at) for each in filled[1:]))
        )
        if is_note or is_summary:
            problem = f"delete the row {label!r}, which is not an observation. {_OR_DECLARE}"
            raise sheet.error(sheet.rows[at], problem)


def _starts_with_units(
    columns: Mapping[str, Column], declared: Mapping[str, Sequence[str]]
) -> bool:
    """True if the first row looks like units, with only blanks, dashes, brackets or words."""

    def is_no_value(column: Column) -> bool:
        first, rest = column.cells[0], set(column.cells[1:]) - MISSING_NUMBER
        is_word = not _has_digit(first) and rest and all(map(_has_digit, rest))
        return bool(first in MISSING or _NO_VALUE.fullmatch(first) or is_word)

    cells = {name: column.cells[0] for name, column in columns.items()}
    is_vouched_for = any(cells[name] in declared.get(name, ()) for name in cells if cells[name])
    return (
        not is_vouched_for
        and not set(cells.values()) <= MISSING
        and all(map(is_no_value, columns.values()))
    )


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _is_mean(column: Column, at: int) -> bool:
    """True if the cell in row `at` is the mean of those above it, to the digits that it shows."""
    for mark in column.marks:
        above = [column.number(cell, mark) for cell in column.cells[:at] if cell in column.values]
        if len(set(above)) > 1 and (cell := column.cells[at]) in column.values:
            unit = 10.0 ** -len(cell.partition(mark)[2])
            if abs(column.number(cell, mark) - sum(above) / len(above)) <= 0.51 * unit:
                return True
    return False
