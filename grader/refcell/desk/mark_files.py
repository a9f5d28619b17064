"""Reads marks from a spreadsheet's CSV, or from the JSON that an offline marking page saves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from refcell.desk.marks import LONGEST_COMMENT, Change, FlaggedAnswer
from refcell.desk.page import MARKS_FORMAT
from refcell.errors import RefcellError
from refcell.files import MEGABYTE
from refcell.formats import stored_format
from refcell.sheets.sheet import MAX_SHEET_MB, Row, Sheet, read_sheet

_COLUMNS = {  # each with the titles that it may have, as `Sheet.titles` gives them
    "student_id": ("studentid", "student", "id"),
    "part": ("part", "question"),
    "points": ("points", "mark", "score"),
    "comment": ("comment", "comments", "feedback"),
    "attempt": ("attempt",),
}
_REQUIRED = ("student_id", "part", "points")


class MarksFile(BaseModel):
    format: int
    assignment: str
    marker: str = ""
    marks: list[Change]
    flags: list[FlaggedAnswer] = []


@dataclass(frozen=True)
class TypedRow:
    """Holds a row of a marks spreadsheet, before its student and part have been looked up."""

    where: str
    student: str
    part: str
    points: str
    comment: str
    attempt: str


def read_marks_file(path: Path) -> MarksFile:
    if path.stat().st_size > MAX_SHEET_MB * MEGABYTE:
        raise RefcellError(f"{path} is over the limit of {MAX_SHEET_MB} MB for a file of marks.")
    stored_format(path, MARKS_FORMAT)
    try:
        return MarksFile.model_validate_json(path.read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        problem = f"{place}: {first['msg']}" if place else first["msg"]
        raise RefcellError(
            f"{path} is not a marks file as the desk saves it ({problem})."
        ) from None


def read_rows(path: Path) -> list[TypedRow]:
    """Reads a spreadsheet's rows, and passes over any with neither points nor a comment."""
    sheet = read_sheet(path, allow_utf_16=True)
    titles = {
        column: [title for title in sheet.titles if title == _first_of(names, sheet)]
        for column, names in _COLUMNS.items()
    }
    if missing := [column for column in _REQUIRED if not titles[column]]:
        needed = "`student_id`, `part`, `points` and `comment`"
        raise sheet.error(sheet.header, f"it has no column `{missing[0]}`. It needs {needed}.")
    if twice := [column for column, found in titles.items() if len(found) > 1]:
        raise sheet.error(sheet.header, f"there are two columns called `{twice[0]}`.")
    return list(_rows(sheet, [next(iter(found), "") for found in titles.values()]))


def _first_of(names: tuple[str, ...], sheet: Sheet) -> str | None:
    return next((name for name in names if name in sheet.titles), None)


def _rows(sheet: Sheet, titles: list[str]) -> Iterator[TypedRow]:
    def cell(row: Row, title: str) -> str:
        return sheet.cell_titled(row, title).replace("\r\n", "\n") if title else ""

    for row in sheet.rows:
        typed = TypedRow(f"{sheet.path}, line {row.line}", *(cell(row, it) for it in titles))
        if typed.points or typed.comment:
            yield typed


def typed_points(row: TypedRow, out_of: float) -> float | None:
    """Returns the points in a spreadsheet row, typed as `2.5`, `2,5` or `2.5/3`, or None if blank.
    Raises if the points cannot be read as a mark out of `out_of`, or the comment is too long.
    """
    if len(row.comment) > LONGEST_COMMENT:
        raise RefcellError(f"Its comment is over the limit of {LONGEST_COMMENT:,} characters.")
    if not row.points:
        return None
    number = r"(-?\d{0,6}[.,]?\d{1,15})"
    found = re.fullmatch(rf"{number}(?: ?/ ?{number})?", row.points)
    points, most = (
        (float(it.replace(",", ".")) for it in found.groups(str(out_of))) if found else (0, -1)
    )
    if most != out_of:
        raise RefcellError(f"{row.points!r} is not a number of points out of {out_of:g}.")
    return float(points)
