"""Finds an assignment's column in an LMS gradebook, and writes grades into it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from math import inf

from refcell.errors import RefcellError
from refcell.lms.class_list import ClassList
from refcell.lms.grade_column import NUMBER, GradeColumn, read_number
from refcell.sheets.sheet import Row, Sheet
from refcell.text import simplified

_HOMEWORK = {"hw", "homework", "assignment", "coursework"}
_EXCUSED = {"ex", "na", "exempt", "exempted", "excused"}


def find_column(
    book: ClassList, assignment: str, wanted: str | None, out_of: float | None = None
) -> GradeColumn:
    """The column titled `wanted`, or else the assignment's. An error lists the choices.

    `out_of` is its maximum, for a file that states none.
    """
    column = _column_named(book, assignment, wanted)
    if out_of is not None:
        if not 0 < out_of < inf:
            raise RefcellError(f"--out-of is a number of points above 0, not {out_of:g}.")
        if column.points not in (None, out_of):
            raise RefcellError(
                f"{book.sheet.path} says that {column.title} is out of {column.maximum}, not "
                f"{out_of:g}. Leave out --out-of."
            )
        return replace(column, given_points=out_of)
    if column.maximum is None and book.system.has_maxima:
        raise RefcellError(
            f"{book.sheet.path} does not say what {column.title} is out of. Look that up in "
            f"{book.system.title}, and add it, as in --out-of 100."
        )
    if column.maximum is not None and read_number(column.maximum) is None:
        raise RefcellError(
            f"{book.sheet.path}: cannot tell what {column.title} is out of, from "
            f"{column.maximum!r}. Download the gradebook again."
        )
    return column


def _column_named(book: ClassList, assignment: str, wanted: str | None) -> GradeColumn:
    offered = book.system.grade_columns(book.sheet, [each.row for each in book.students])
    columns = [each for each in offered if each.at not in book.person_columns]
    path, headers = book.sheet.path, book.sheet.header.cells
    if not columns:
        raise RefcellError(
            f"{path} has no column of points. Make the assignment in the LMS, graded in points and "
            "not on a scale, then download the gradebook again."
        )
    if book.system.per_assignment:
        return columns[0]  # a worksheet has only the one
    name = simplified(wanted or assignment)
    found = [each for each in columns if name == simplified(headers[each.at])]
    found = found or [each for each in columns if name == simplified(each.title)]
    if not found and not wanted:
        found = [each for each in columns if _is_about(each.title, assignment)]
    if len(found) == 1:
        return found[0]
    choices = "".join(f"\n  {headers[each.at]}" for each in found or columns)
    raise RefcellError(
        f"{path} has {'several columns' if found else 'no column'} for {wanted or assignment!r}. "
        f"Name one of these with --column:{choices}"
    )


def _is_about(title: str, assignment: str) -> bool:
    """Whether a title names the assignment: for hw-cats, `Homework 1: cats` but no quiz on cats."""
    words, topic = (set(re.findall(r"[^\W\d_]+|\d+", it.casefold())) for it in (title, assignment))
    topic -= _HOMEWORK
    return bool(topic) and (topic == words or (topic < words and bool(words & _HOMEWORK)))


def why_closed(book: ClassList, row: Row, column: GradeColumn) -> str | None:
    """Why a row's grade must stay as it is, or None if it may change."""
    if simplified(present := row.cell(column.at)) in _EXCUSED:
        return f"the gradebook says {present}"
    if book.system.is_locked(book.sheet, row):
        return f"{book.system.title} has locked the grade"
    return None


def with_grades(sheet: Sheet, column: GradeColumn, grades: Mapping[int, float]) -> str:
    """The file's text with the grades entered, and every other character the same.

    `grades` is keyed by each row's first line. They are written with the file's decimal mark.
    """
    samples = [column.maximum or "", *(row.cell(column.at) for row in sheet.rows)]
    marks = (re.findall(r"[.,]", text) for text in samples if NUMBER.fullmatch(text))
    mark = next((found[-1] for found in marks if found), ".")
    lines = list(sheet.lines)
    for row in reversed(sheet.rows):
        if row.line in grades:
            grade = f"{grades[row.line]:.2f}".rstrip("0").rstrip(".").replace(".", mark)
            span = slice(row.line - 1, row.last_line)
            lines[span] = [_with_cell("".join(lines[span]), sheet.separator, column.at, grade)]
    return "".join(lines)


def _with_cell(record: str, separator: str, at: int, value: str) -> str:
    """One row's text with one cell replaced. A CSV writer would change the others' quoting."""
    body = record.rstrip("\r\n")
    one_cell = rf'((?:[ \xa0]*"(?:[^"]|"")*")?[^{separator}]*){separator}'
    cells = re.findall(one_cell, body + separator)
    cells += [""] * (at + 1 - len(cells))
    cells[at] = f'"{value}"' if separator in value or cells[at].startswith('"') else value
    return separator.join(cells) + record[len(body) :]
