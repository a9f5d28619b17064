"""Finds an assignment's column in an LMS gradebook, and writes grades into it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from math import inf

from refcell.errors import RefcellError
from refcell.lms.class_list import ClassList
from refcell.lms.grade_column import NUMBER, GradeColumn, as_cell, read_number
from refcell.sheets.sheet import Row, Sheet
from refcell.text import simplified

_HOMEWORK = {"hw", "homework", "assignment", "coursework"}
_EXCUSED = {"ex", "na", "exempt", "exempted", "excused"}


def find_column(
    book: ClassList, assignment: str, wanted: str | None, out_of: float | None = None
) -> GradeColumn:
    """Returns the gradebook column titled `wanted`, or if that is None, the assignment's column.

    Unless exactly one column fits, it raises an error that lists the columns to choose from.
    """
    found = columns_for(book, assignment, wanted)
    if len(found) == 1:
        return with_maximum(book, found[0], out_of)
    headers = book.sheet.header.cells
    choices = "".join(f"\n  {headers[each.at]}" for each in found or graded_columns(book))
    raise RefcellError(
        f"{book.sheet.path} has {'several columns' if found else 'no column'} for "
        f"{wanted or assignment!r}. Name one of these with --column:{choices}"
    )


def with_maximum(book: ClassList, column: GradeColumn, out_of: float | None) -> GradeColumn:
    """Returns a gradebook column with its maximum points set to `out_of`, if that is given.

    Raises if `out_of` contradicts the file, or if the maximum is needed and cannot be found.
    """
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


def graded_columns(book: ClassList) -> list[GradeColumn]:
    """Returns the columns that take points, and raises if there are none."""
    offered = book.system.grade_columns(book.sheet, [each.row for each in book.students])
    if columns := [each for each in offered if each.at not in book.person_columns]:
        return columns
    raise RefcellError(
        f"{book.sheet.path} has no column of points. Make the assignment in the LMS, graded in "
        "points and not on a scale, then download the gradebook again."
    )


def columns_for(book: ClassList, assignment: str, wanted: str | None) -> list[GradeColumn]:
    """Returns the columns titled `wanted`, or if that is None, titled like the assignment."""
    columns, headers = graded_columns(book), book.sheet.header.cells
    if book.system.per_assignment:
        return columns[:1]  # a worksheet has only the one
    name = simplified(wanted or assignment)
    # A header has the LMS's own number in it, which is no part of an assignment's name.
    found = [each for each in columns if wanted and name == simplified(headers[each.at])]
    found = found or [each for each in columns if name == simplified(each.title)]
    if found or wanted:
        return found
    return [each for each in columns if _is_about(each.title, assignment)]


def _is_about(title: str, assignment: str) -> bool:
    """True if a title names the assignment. `Homework 1: cats` names hw-cats; a quiz does not."""
    words, topic = (set(re.findall(r"[^\W\d_]+|\d+", it.casefold())) for it in (title, assignment))
    topic -= _HOMEWORK
    return bool(topic) and (topic == words or (topic < words and bool(words & _HOMEWORK)))


def why_closed(book: ClassList, row: Row, column: GradeColumn) -> str | None:
    """Returns the reason that the LMS allows no new grade in this row, or None if it does."""
    if simplified(present := row.cell(column.at)) in _EXCUSED:
        return f"the gradebook says {present}"
    if book.system.is_locked(book.sheet, row):
        return f"{book.system.title} has locked the grade"
    return None


def with_grades(sheet: Sheet, grades: Mapping[GradeColumn, Mapping[int, float]]) -> str:
    """Returns the file's text with the grades entered, and every other character the same.

    `grades` maps each column to {line number on which a row starts: grade}. A grade is written with
    a decimal point or a decimal comma, whichever the file uses.
    """
    samples = [column.maximum or "" for column in grades]
    samples += [row.cell(column.at) for column in grades for row in sheet.rows]
    marks = (re.findall(r"[.,]", text) for text in samples if NUMBER.fullmatch(text))
    mark = next((found[-1] for found in marks if found), ".")
    lines = list(sheet.lines)
    for row in reversed(sheet.rows):
        span = slice(row.line - 1, row.last_line)
        record = "".join(lines[span])
        for column in (each for each in grades if row.line in grades[each]):
            grade = as_cell(grades[column][row.line]).replace(".", mark)
            record = _with_cell(record, sheet.separator, column.at, grade)
        lines[span] = [record]
    return "".join(lines)


def _with_cell(record: str, separator: str, at: int, value: str) -> str:
    """Replaces one cell in a row's text. A CSV writer would change the other cells' quoting."""
    body = record.rstrip("\r\n")
    one_cell = rf'((?:[ \xa0]*"(?:[^"]|"")*")?[^{separator}]*){separator}'
    cells = re.findall(one_cell, body + separator)
    cells += [""] * (at + 1 - len(cells))
    cells[at] = f'"{value}"' if separator in value or cells[at].startswith('"') else value
    return separator.join(cells) + record[len(body) :]
