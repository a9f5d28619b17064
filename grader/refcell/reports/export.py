"""Writes one assignment's grades: as a plain CSV, or into the instructor's LMS gradebook."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from refcell.course.assignment import CourseAssignment
from refcell.course.folder import Course
from refcell.course.grades import student_grades
from refcell.course.submissions.roster import match_gradebook
from refcell.errors import RefcellError
from refcell.files import write_atomically
from refcell.gradebook.student_grade import StudentGrade
from refcell.lms.class_list import ClassList, read_class_list
from refcell.lms.filling import find_column, why_closed, with_grades
from refcell.lms.grade_column import GradeColumn, read_number
from refcell.lms.matching import Match
from refcell.lms.system import System
from refcell.sheets.sheet import Row

PERSON_COLUMNS = ["student_id", "first_name", "last_name", "email", "lms_user_id"]
_COLUMNS = [
    *PERSON_COLUMNS,
    *("status", "auto_score", "auto_max", "score", "max_score", "late_penalty"),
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
    check_destination(to, gradebook, bool(column), out_of is not None)
    grades = student_grades(CourseAssignment(course, assignment))
    if not gradebook:
        result = Exported(to)
        write_export(to, _table(grades, result))
        return result
    book = read_class_list(gradebook)
    chosen = find_column(book, assignment, column, out_of)
    matches, notes = match_gradebook(course, assignment, book)
    result = Exported(to, book.system.name, book.sheet.header.cells[chosen.at], notes=notes)
    scores = scores_for_column(grades, book, matches, chosen, result)
    note_strangers(grades, book, matches, result)
    write_export(to, with_grades(book.sheet, {chosen: scores}).encode(book.sheet.encoding))
    return result


def check_destination(to: Path, gradebook: Path | None, has_column: bool, has_most: bool) -> None:
    """Raises if the options do not fit together, or if writing to `to` would lose something."""
    # One LMS gives its tab-separated text the ending .xls, and expects that back.
    if to.suffix.lower() not in (".csv", ".tsv", ".txt", gradebook and gradebook.suffix.lower()):
        raise RefcellError(f"Grades are written as CSV: give a name ending in .csv, not {to}.")
    if (has_column or has_most) and not gradebook:
        option = "--column names a column" if has_column else "--out-of is for a column"
        raise RefcellError(f"{option} of an LMS's file: give that with --gradebook.")
    if not gradebook and to.is_file() and not _is_plain_export(to):
        raise RefcellError(
            f"{to} holds something other than an earlier export. To fill it in, give it as "
            "--gradebook too; otherwise choose another name."
        )


def _is_plain_export(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.readline(100_000)
    return not header or b"auto_score" in header or b"max_total" in header


def write_export(to: Path, content: str | bytes) -> None:
    try:
        write_atomically(to, content)
    except OSError as error:
        raise RefcellError(f"Cannot write {to}: {error.strerror}.") from None


def _table(everyone: list[StudentGrade], result: Exported) -> str:
    parts = list(everyone[0].marks) if everyone else []
    titles = [f"part:{part}" if part in (*_COLUMNS, *_LAST_COLUMNS) else part for part in parts]
    rows = []
    for grade in everyone:
        result.count(grade)
        values = [getattr(grade, name) for name in _COLUMNS]
        values += [mark.points for mark in grade.marks.values()]
        rows.append([*values, " ".join(grade.notes), "; ".join(map("=".join, grade.mistakes))])
    return as_csv([[*_COLUMNS, *titles, *_LAST_COLUMNS], *rows])


def as_csv(rows: Iterable[Iterable[str | float | None]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(for_spreadsheet, row) for row in rows)
    # Excel needs the byte-order mark to read anything but ASCII.
    return ("" if text.getvalue().isascii() else "\ufeff") + text.getvalue()


def for_spreadsheet(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{round(value, 4):.10g}"
    # In some countries Excel also starts a new cell at a semicolon.
    return re.sub(r'(^|[;\t\r\n])(?=[\s"]*[=+\-@])', r"\1'", value)


def scores_for_column(
    grades: list[StudentGrade],
    book: ClassList,
    matches: Mapping[str, Match],
    column: GradeColumn,
    result: Exported,
) -> dict[int, float]:
    """The scores to enter, by each row's line. What there is to say of them goes into `result`."""
    everyone = {each.student_id: each for each in grades}
    scores, seen = {}, set()
    for entry in book.students:
        if not (grade := everyone.get(matches[entry.key].student or "")):
            continue
        if grade.score is not None and (closed := why_closed(book, entry.row, column)):
            result.notes.append(f"{grade.student_id}'s grade was not entered: {closed}.")
        else:
            if grade.student_id not in seen:
                result.count(grade)
            if (score := _lms_score(grade, entry.row, column, book.system, result)) is not None:
                scores[entry.row.line] = score
        seen.add(grade.student_id)
    if column.points is None:
        result.notes.append(f"{column.title} states no maximum, so the points are not scaled.")
    elif result.filled and (most := everyone[result.filled[0]].max_score) != column.points:
        result.notes.append(f"Scores out of {most:g} are scaled to the column's {column.points:g}.")
    return scores


def note_strangers(
    grades: list[StudentGrade], book: ClassList, matches: Mapping[str, Match], result: Exported
) -> None:
    """Lists in `result` those who are in only one of the course and the gradebook."""
    for entry in book.students:
        each = matches[entry.key]
        if not each.student and not book.system.is_test_student(entry.person):
            maybe = f", who may be {' or '.join(sorted(each.candidates))}"
            result.not_in_course.append(f"{entry.person}{maybe if each.candidates else ''}")
    submitters = {grade.student_id for grade in grades if grade.status != "missing"}
    result.not_in_gradebook.extend(sorted(submitters - {each.student for each in matches.values()}))
    if any(each.candidates and not each.student for each in matches.values()):
        result.notes.append(
            "To say who is who, give `refcell roster` a file with the columns id (as in "
            "submitted/) and username or email, then export again."
        )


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
