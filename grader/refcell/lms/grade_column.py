"""Finds an assignment's column in an LMS gradebook, and writes grades into it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from refcell.errors import RefcellError
from refcell.lms.class_list import BLACKBOARD_COLUMN, NUMBER, ClassList, cell, moodle_grade_columns
from refcell.sheets.sheet import Row, Sheet
from refcell.text import simplified

_CANVAS_COLUMN = re.compile(r"(?P<title>.*) \(\d+\)")
_BRIGHTSPACE_COLUMN = re.compile(r"(?P<title>.*) Points Grade(?: <(?P<details>.*)>)?", re.I)
_HOMEWORK = {"hw", "homework", "assignment", "coursework"}
_EXCUSED = {"ex", "na", "exempt", "exempted", "excused"}


@dataclass(frozen=True)
class GradeColumn:
    at: int
    title: str
    maximum: str | None = None  # as the file writes it; None if it states none

    @property
    def points(self) -> float | None:
        return read_number(self.maximum or "") or None


def read_number(text: str) -> float | None:
    """The last point or comma is the decimal mark, as it is to Canvas."""
    if not NUMBER.fullmatch(text):
        return None
    return float(re.sub(r"[.,](?=.*[.,])", "", text).replace(",", "."))


def find_column(book: ClassList, assignment: str, wanted: str | None) -> GradeColumn:
    column = _column_named(book, assignment, wanted)
    if column.maximum is not None and read_number(column.maximum) is None:
        raise RefcellError(
            f"{book.sheet.path}: cannot tell what {column.title} is out of, from "
            f"{column.maximum!r}. Download the gradebook again."
        )
    return column


def _column_named(book: ClassList, assignment: str, wanted: str | None) -> GradeColumn:
    columns = list(_grade_columns(book))
    path, headers = book.sheet.path, book.sheet.header.cells
    if not columns:
        raise RefcellError(
            f"{path} has no column of points. Make the assignment in the LMS, graded in points and "
            "not on a scale, then download the gradebook again."
        )
    if book.system == "moodle":
        return columns[0]  # a worksheet belongs to one assignment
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
    """`Homework 1: cats` is about hw-cats, and `Quiz on cats` is not."""
    words, topic = (set(re.findall(r"[^\W\d_]+|\d+", it.casefold())) for it in (title, assignment))
    topic -= _HOMEWORK
    return bool(topic) and (topic == words or (topic < words and bool(words & _HOMEWORK)))


def _grade_columns(book: ClassList) -> Iterator[GradeColumn]:
    sheet = book.sheet
    if book.system == "moodle":
        if places := moodle_grade_columns(sheet):
            grade, maximum = places
            stated = {cell(entry.row, maximum) for entry in book.entries}
            yield GradeColumn(grade, sheet.header.cells[grade], " and ".join(sorted(stated)))
        return
    points = next((row for row in sheet.rows if "Points Possible" in row.cells), None)
    for at, header in enumerate(sheet.header.cells):
        if book.system == "canvas" and (match := _CANVAS_COLUMN.fullmatch(header)):
            most = cell(points, at) if points else "no Points Possible row"
            if not most.startswith("("):  # totals are `(read only)`
                yield GradeColumn(at, match["title"], most or None)
        elif book.system == "blackboard" and (match := BLACKBOARD_COLUMN.fullmatch(header)):
            in_points = not re.match("Percentage|Letter|Text|Complete", match["shown_as"])
            if in_points and not match["up_to"]:  # a total is worth `up to` some points
                most = re.sub(r"[.,](?=\d\d0$)", "", match["max"])  # 1,000 is a thousand
                yield GradeColumn(at, match["title"], most)
        elif book.system == "brightspace" and (match := _BRIGHTSPACE_COLUMN.fullmatch(header)):
            given = re.search(r"Max ?Points: ?([\d.,]+)", match["details"] or "", re.I)
            yield GradeColumn(at, match["title"], given[1] if given else match["details"])
        elif book.system == "plain" and header and at not in book.person_columns:
            yield GradeColumn(at, header)


def why_closed(sheet: Sheet, row: Row, column: GradeColumn) -> str | None:
    """Why a row's grade must stay as it is, if it must."""
    if simplified(present := cell(row, column.at)) in _EXCUSED:
        return f"the gradebook says {present}"
    if ("Grade can be changed", "No") in zip(sheet.header.cells, row.cells, strict=False):
        return "Moodle has locked the grade"
    return None


def with_grades(sheet: Sheet, column: GradeColumn, grades: Mapping[int, float]) -> str:
    """The file with grades in the rows that begin on these lines, and nothing else changed."""
    samples = [column.maximum or "", *(cell(row, column.at) for row in sheet.rows)]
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
    body = record.rstrip("\r\n")
    one_cell = rf'((?:[ \xa0]*"(?:[^"]|"")*")?[^{separator}]*){separator}'
    cells = re.findall(one_cell, body + separator)
    cells += [""] * (at + 1 - len(cells))
    cells[at] = f'"{value}"' if separator in value or cells[at].startswith('"') else value
    return separator.join(cells) + record[len(body) :]
