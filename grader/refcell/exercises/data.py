"""Loads a data set by name, with the codebook's level order."""

import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

from refcell.errors import RefcellError, unknown
from refcell.exercises.content import CODEBOOK, nearest_content
from refcell.sheets.columns import Column, decimal_marks
from refcell.sheets.sheet import Sheet, read_sheet
from refcell.text import simplified


def dataset_files(root: Path) -> dict[str, Path]:
    return {file.stem: file for file in (root / "datasets").glob("[!.~]*.[cC][sS][vV]")}


def dataset_names(root: Path) -> list[str]:
    return sorted(dataset_files(root), key=str.lower)


def codebook(root: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((root / CODEBOOK).read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise RefcellError(f"{root / CODEBOOK}: {error}") from None


def load(name: str, root: Path | None = None) -> pd.DataFrame:
    """A fresh copy of the named data set. Factors are categorical, reference level first."""
    root = root or nearest_content()
    names = {known.lower(): known for known in dataset_names(root)}
    if str(name).lower() not in names:
        raise unknown("data set", name, names.values())
    name = names[name.lower()]
    entry = codebook(root).get(name, {})
    levels = _levels(root, name, entry)
    sheet = read_sheet(dataset_files(root)[name])
    columns = _columns(sheet, [*entry.get("columns", {}), *levels])
    for factor in levels:
        if factor not in columns:
            problem = f"the codebook gives levels for {factor}, but the columns are"
            raise sheet.error(sheet.header, f"{problem} {', '.join(columns)}.")
    marks = decimal_marks([each for title, each in columns.items() if title not in levels])
    return pd.DataFrame(
        {
            title: each.factor(levels[title]) if title in levels else each.numbers_or_text(marks)
            for title, each in columns.items()
        }
    )


def _levels(root: Path, name: str, entry: dict[str, Any]) -> dict[str, list[str]]:
    levels = {}
    for factor, order in entry.get("levels", {}).items():
        if not isinstance(order, list) or len(set(map(str, order))) < len(order):
            raise RefcellError(f"{root / CODEBOOK}: {name}.levels.{factor} must list each once.")
        levels[factor] = [str(level) for level in order]
    return levels


def _columns(sheet: Sheet, documented: list[str]) -> dict[str, Column]:
    """The columns that hold anything, named as the codebook spells them."""
    _check_shape(sheet)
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


def _check_shape(sheet: Sheet) -> None:
    if not sheet.rows:
        raise sheet.error(sheet.header, "there are no rows below the header.")
    if all(title.replace(".", "").isdigit() for title in sheet.header.cells):
        raise sheet.error(sheet.header, "the first row must name the columns.")
    width = max(at for at, title in enumerate(sheet.header.cells, 1) if title)
    for row in sheet.rows:
        if len(row.cells) < width:
            raise sheet.error(row, f"it has {len(row.cells)} of the {width} values.")
    last = sheet.rows[-1]
    if simplified(last.cells[0]) in {"total", "totals", "grandtotal", "sum", "mean", "average"}:
        raise sheet.error(last, f"delete the row {last.cells[0]!r}, which is not an observation.")
