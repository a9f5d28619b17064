"""Reads an instructor's data set, with what the codebook says about it."""

import tomllib
from pathlib import Path
from typing import Any

from refcell.errors import RefcellError
from refcell.sheets.columns import Column, decimal_marks
from refcell.sheets.sheet import Sheet, read_sheet
from refcell.text import simplified

_SUMMARY_ROWS = {"total", "totals", "grandtotal", "sum", "mean", "average"}


def read_data_set(file: Path, codebook: Path) -> list[dict[str, Any]]:
    """Each column's `name`, its `values` (None if missing) and, for a factor, its `levels`.

    Whatever could be misread is an error that names its line.
    """
    described = read_codebook(codebook).get(file.stem, {})
    levels = {}
    for factor, order in described.get("levels", {}).items():
        if not isinstance(order, list) or len(set(map(str, order))) < len(order):
            raise RefcellError(f"{codebook}: {file.stem}.levels.{factor} must list each once.")
        levels[factor] = [str(level) for level in order]
    sheet = read_sheet(file)
    _refuse_bad_shape(sheet)
    columns = _columns(sheet, [*described.get("columns", {}), *levels])
    for factor in levels:
        if factor not in columns:
            problem = f"the codebook gives levels for {factor}, but the columns are"
            raise sheet.error(sheet.header, f"{problem} {', '.join(columns)}.")
    marks = decimal_marks([column for name, column in columns.items() if name not in levels])
    return [
        {"name": name, "values": column.as_factor(levels[name]), "levels": levels[name]}
        if name in levels
        else {"name": name, "values": column.as_numbers_or_text(marks)}
        for name, column in columns.items()
    ]


def read_codebook(path: Path) -> dict[str, Any]:
    """The codebook's table for each data set, by name."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise RefcellError(f"{path}: {error}") from None


def _refuse_bad_shape(sheet: Sheet) -> None:
    """The sheet must have a header, and below it full rows that are all observations."""
    if not sheet.rows:
        raise sheet.error(sheet.header, "there are no rows below the header.")
    if all(title.replace(".", "").isdigit() for title in sheet.header.cells):
        raise sheet.error(sheet.header, "the first row must name the columns.")
    width = max(at for at, title in enumerate(sheet.header.cells, 1) if title)
    for row in sheet.rows:
        if len(row.cells) < width:
            raise sheet.error(row, f"it has {len(row.cells)} of the {width} values.")
    last = sheet.rows[-1]
    if simplified(last.cells[0]) in _SUMMARY_ROWS:
        raise sheet.error(last, f"delete the row {last.cells[0]!r}, which is not an observation.")


def _columns(sheet: Sheet, documented: list[str]) -> dict[str, Column]:
    """The columns that hold anything, named as the codebook spells them."""
    titles = sheet.header.cells
    spelling = {simplified(title): title for title in documented if title not in titles}
    padded = (row.cells + [""] * (len(titles) - len(row.cells)) for row in sheet.rows)
    columns: dict[str, Column] = {}
    for at, (title, cells) in enumerate(zip(titles, zip(*padded, strict=False), strict=False)):
        if not title and not any(cells):
            continue
        if not title and at > 0:
            raise sheet.error(sheet.header, f"column {at + 1} has values but no name.")
        if title not in documented:
            title = spelling.get(simplified(title), title or "row")  # R leaves row names untitled
        if title in columns:
            raise sheet.error(sheet.header, f"two columns are named {title}.")
        columns[title] = Column(sheet, title, cells)
    return columns
