"""Writes grades: as a plain CSV, or into the instructor's own LMS gradebook file."""

import csv
import io
import re
from dataclasses import dataclass, field
from pathlib import Path

from refcell.course.assignment import CourseAssignment
from refcell.course.collecting.roster import match_gradebook
from refcell.course.folder import Course
from refcell.course.grades import student_grades
from refcell.errors import RefcellError
from refcell.files import write_atomically
from refcell.gradebook.student_grade import StudentGrade
from refcell.lms.class_list import ClassList, read_class_list
from refcell.lms.filling import find_column, why_closed, with_grades
from refcell.lms.grade_column import GradeColumn, read_number
from refcell.lms.system import System
from refcell.sheets.sheet import Row

_COLUMNS = [
    "student_id",
    "first_name",
    "last_name",
    "email",
    "lms_user_id",
    "status",
    "auto_score",
    "auto_max",
    "score",
    "max_score",
    "late_penalty",
]
_LAST_COLUMNS = ["notes", "mistakes"]  # after those of the parts


@dataclass(frozen=True)
class Exported:
    path: Path
    system: str = ""  # of the gradebook that was filled in
    column: str = ""
    filled: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    not_in_gradebook: list[str] = field(default_factory=list)  # students who submitted
    not_in_course: list[str] = field(default_factory=list)  # rows of the gradebook
    notes: list[str] = field(default_factory=list)

    def count(self, grade: StudentGrade) -> None:
        unscored = self.missing if grade.status == "missing" else self.unfinished
        (unscored if grade.score is None else self.filled).append(grade.student_id)


def export(
    course: Course,
    assignment: str,
    to: Path,
    gradebook: Path | None = None,
    column: str | None = None,
    out_of: float | None = None,
) -> Exported:
    # One LMS gives its tab-separated text the ending .xls, and expects that back.
    if to.suffix.lower() not in (".csv", ".tsv", ".txt", gradebook and gradebook.suffix.lower()):
        raise RefcellError(f"Grades are written as CSV: give a name ending in .csv, not {to}.")
    if (column or out_of is not None) and not gradebook:
        option = "--column names a column" if column else "--out-of is for a column"
        raise RefcellError(f"{option} of an LMS's file: give that with --gradebook.")
    if not gradebook and to.is_file() and not _is_plain_export(to):
        raise RefcellError(
            f"{to} holds something other than an earlier export. To fill it in, give it as "
            "--gradebook too; otherwise choose another name."
        )
    if gradebook:
        book = read_class_list(gradebook)
        chosen = find_column(book, assignment, column, out_of)
        result, text = _filled_in(course, assignment, to, book, chosen)
    else:
        result, text = _plain(student_grades(CourseAssignment(course, assignment)), to)
    try:
        write_atomically(to, text.encode(book.sheet.encoding) if gradebook else text)
    except OSError as error:
        raise RefcellError(f"Cannot write {to}: {error.strerror}.") from None
    return result


def _is_plain_export(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.readline(1000)
    return not header or b"auto_score" in header


def _plain(everyone: list[StudentGrade], to: Path) -> tuple[Exported, str]:
    result, text = Exported(to), io.StringIO()
    writer = csv.writer(text)
    parts = list(everyone[0].marks) if everyone else []
    titles = [f"part:{part}" if part in (*_COLUMNS, *_LAST_COLUMNS) else part for part in parts]
    writer.writerow([*_COLUMNS, *titles, *_LAST_COLUMNS])
    for grade in everyone:
        result.count(grade)
        values = [getattr(grade, name) for name in _COLUMNS]
        values += [mark.points for mark in grade.marks.values()]
        values += [" ".join(grade.notes), "; ".join(map("=".join, grade.mistakes))]
        writer.writerow(map(for_spreadsheet, values))
    # Excel needs the byte-order mark to read anything but ASCII.
    return result, ("" if text.getvalue().isascii() else "\ufeff") + text.getvalue()


def for_spreadsheet(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{round(value, 4):.10g}"
    # In some countries Excel also starts a new cell at a semicolon.
    return re.sub(r'(^|[;\t\r\n])(?=[\s"]*[=+\-@])', r"\1'", value)


def _filled_in(
    course: Course, assignment: str, to: Path, book: ClassList, column: GradeColumn
) -> tuple[Exported, str]:
    everyone = {
        each.student_id: each for each in student_grades(CourseAssignment(course, assignment))
    }
    result = Exported(to, book.system.name, book.sheet.header.cells[column.at])
    matches, notes = match_gradebook(course, assignment, book)
    result.notes.extend(notes)
    scores, seen = {}, set()
    for entry in book.students:
        each = matches[entry.key]
        if not each.student:
            if not book.system.is_test_student(entry.person):
                maybe = f", who may be {' or '.join(sorted(each.candidates))}"
                result.not_in_course.append(f"{entry.person}{maybe if each.candidates else ''}")
            continue
        grade = everyone[each.student]
        if grade.score is not None and (closed := why_closed(book, entry.row, column)):
            result.notes.append(f"{each.student}'s grade was not entered: {closed}.")
        else:
            if each.student not in seen:
                result.count(grade)
            if (score := _lms_score(grade, entry.row, column, book.system, result)) is not None:
                scores[entry.row.line] = score
        seen.add(each.student)
    result.not_in_gradebook.extend(
        student
        for student, each in everyone.items()
        if student not in seen and each.status != "missing"
    )
    if any(each.candidates and not each.student for each in matches.values()):
        result.notes.append(
            "To say who is who, give `refcell roster` a file with the columns id (as in "
            "submitted/) and username or email, then export again."
        )
    if column.points is None:
        result.notes.append(f"{column.title} states no maximum, so the points are not scaled.")
    elif result.filled and (most := everyone[result.filled[0]].max_score) != column.points:
        result.notes.append(f"Scores out of {most:g} are scaled to the column's {column.points:g}.")
    return result, with_grades(book.sheet, column, scores)


def _lms_score(
    grade: StudentGrade, row: Row, column: GradeColumn, system: System, result: Exported
) -> float | None:
    """The score on the LMS's scale."""
    student, score = grade.student_id, grade.score
    was = read_number(row.cell(column.at))
    if score is None:
        if was is not None and grade.status != "missing":
            result.notes.append(f"{student} is unfinished, so the gradebook's {was:g} stays.")
        return None
    if column.points and grade.max_score:
        score *= column.points / grade.max_score
        if system.caps_grades and round(score, 2) > column.points:
            result.notes.append(
                f"{student}'s {score:g} is entered as the most that {system.title} takes."
            )
            score = column.points
    if was is not None and abs(was - score) > 0.006:
        result.notes.append(f"{student}'s grade changes from {was:g} to {round(score, 2):g}.")
    return score
