"""Writes the file of `nbgrader export`, in which no unfinished work passes for a zero."""

import csv
import io
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from refcell.course.assignment import CourseAssignment
from refcell.course.folder import Course
from refcell.course.grades import student_grades
from refcell.reports.export import for_spreadsheet, write_export

# nbgrader's, in its order, and then `status`.
_COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
]
_Row = dict[str, str | float | None]


def write_nbgrader_export(
    course: Course, gradebook: Any, to: Path, assignments: Sequence[str], students: Sequence[str]
) -> None:
    """`gradebook` is nbgrader's. With no `assignments` or `students`, it writes them all."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for entry in gradebook.assignments:
        if assignments and entry.name not in assignments:
            continue
        is_ours = entry.name in course.released()
        for row in _our_rows(course, entry) if is_ours else _nbgraders_rows(gradebook, entry):
            if not students or row["student_id"] in students:
                writer.writerow({title: for_spreadsheet(value) for title, value in row.items()})
    write_export(to, text.getvalue())


def _our_rows(course: Course, entry: Any) -> Iterator[_Row]:
    assignment = CourseAssignment(course, entry.name)
    due = assignment.settings.due
    for grade in student_grades(assignment):
        earned = sum(mark.points or 0 for mark in grade.marks.values())
        yield _person(entry.name, grade.student_id, grade) | {
            "duedate": _time(course.settings.in_utc(due) if due else entry.duedate),
            "timestamp": _time(grade.submitted_at),
            "raw_score": None if grade.score is None else earned,
            "late_submission_penalty": grade.late_penalty,
            "score": grade.score,
            "max_score": grade.max_score,
            "status": grade.status,
        }


def _nbgraders_rows(gradebook: Any, entry: Any) -> Iterator[_Row]:
    """For an ordinary nbgrader assignment in the same course."""
    submissions = {each.student_id: each for each in entry.submissions}
    for student in gradebook.students:
        row = _person(entry.name, student.id, student)
        row |= {"duedate": _time(entry.duedate), "max_score": entry.max_score, "status": "missing"}
        if work := submissions.get(student.id):
            penalty = work.late_submission_penalty
            row |= {"timestamp": _time(work.timestamp), "late_submission_penalty": penalty}
            row["status"] = "graded"
            if not work.needs_manual_grade:
                row |= {"raw_score": work.score, "score": max(0, work.score - penalty)}
        yield row


def _person(assignment: str, student: str, named: Any) -> _Row:
    names = {title: getattr(named, title) for title in ("last_name", "first_name", "email")}
    return {"assignment": assignment, "student_id": student, **names}


def _time(moment: datetime | None) -> str:
    """In UTC with no zone, as nbgrader keeps and writes its own."""
    if moment and moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return str(moment or "")
