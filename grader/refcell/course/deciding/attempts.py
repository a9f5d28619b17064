"""Compares a student's attempts, and lets the instructor choose the one that counts."""

from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from refcell.course.assignment import CourseAssignment
from refcell.course.batch.grade import refresh_grades
from refcell.course.folder import Course
from refcell.course.grades import judged_grade
from refcell.course.submissions.lateness import Deadlines, Lateness
from refcell.course.submissions.receipt import read_receipt, write_receipt
from refcell.course.submissions.shelf import Shelf
from refcell.course.submissions.students import Students
from refcell.errors import RefcellError, unknown
from refcell.gradebook.carrying import with_result
from refcell.gradebook.rows import StoredSubmission, StudentRow
from refcell.gradebook.student_grade import StudentGrade
from refcell.grading.result import Result
from refcell.grading.submitted_files import files_digest

if TYPE_CHECKING:
    from refcell.feedback.marking_notes import EarlierAnswer


@dataclass(frozen=True)
class AttemptSummary:
    number: int
    counts: bool
    folder: Path
    late: Lateness
    result: Result | None
    grade: StudentGrade | None  # as it would be if it counted; None if it was never graded
    is_stale: bool  # it was graded under another key or other points
    typed: list[str]  # the parts whose points a person gave
    changed: list[str]  # the parts whose answers are not those of the graded attempt before it


@dataclass(frozen=True)
class Attempts:
    student: str
    zone: tzinfo
    parts: list[str]
    attempts: list[AttemptSummary]
    earlier: dict[str, "EarlierAnswer"]  # marked answers other than those that count


def resubmitters(course: Course, name: str) -> dict[str, tuple[int, int]]:
    """For each student with several attempts: how many, and the number of the one that counts."""
    course.require_released(name)
    shelves = (Shelf(course, name, student) for student in course.submitters(name))
    return {
        shelf.student: (len(kept) + 1, shelf.counting)
        for shelf in shelves
        if (kept := shelf.receipts())
    }


def attempts_of(course: Course, name: str, typed_name: str) -> Attempts:
    from refcell.feedback.marking_notes import marking_notes  # it brings in pandas

    assignment, shelf = CourseAssignment(course, name), _shelf_of(course, name, typed_name)
    student, outline = shelf.student, assignment.outline
    with assignment.open_gradebook() as book:
        stored = book.submissions(name, student).get(student, StoredSubmission())
        deadlines = Deadlines(assignment, book.due(name))
    found = {
        number: (folder, deadlines.of_attempt(student, stored, folder, receipt))
        for number, receipt in shelf.receipts().items()
        if (folder := shelf.folder(number))
    }
    if assignment.submitted(student).is_dir():
        found[shelf.counting] = assignment.submitted(student), deadlines.lateness(student, stored)
    results = {each.inputs.files: each for each in stored.results}
    summaries = []
    previous: Result | None = None
    for number, (folder, late) in sorted(found.items()):
        result = results.get(files_digest(folder, course.settings.limits))
        grade, typed, changed = None, [], []
        if result and result.parts.keys() >= outline.parts.keys():
            parts = {part: result.parts[part] for part in outline.parts}
            counting = with_result(stored, result.model_copy(update={"parts": parts}), outline)
            grade = judged_grade(outline, StudentRow(student), counting, late)
            typed = [part for part, mark in counting.typed.items() if mark.points is not None]
            changed = result.parts_changed_from(previous) if previous else []
            previous = result
        is_stale = bool(grade and result and result.outline != outline.digest)
        counts = number == shelf.counting
        summaries.append(
            AttemptSummary(number, counts, folder, late, result, grade, is_stale, typed, changed)
        )
    run_of = partial(assignment.kept_run, student)
    earlier = marking_notes(stored, outline, run_of).earlier if stored.result else {}
    return Attempts(student, course.settings.timezone, list(outline.parts), summaries, earlier)


def choose(course: Course, name: str, typed_name: str, number: int) -> StudentGrade:
    """Makes an attempt count, with its own time. Grading then brings back its marks."""
    assignment, shelf = CourseAssignment(course, name), _shelf_of(course, name, typed_name)
    student, kept = shelf.student, shelf.receipts()
    counting = [shelf.counting] if assignment.submitted(student).is_dir() else []
    if number in kept:
        shelf.make_count(shelf.folder(number), kept[number].model_copy(update={"chosen": True}))
    elif number in counting:
        receipt = read_receipt(course, name, student).model_copy(update={"chosen": True})
        write_receipt(course, name, student, receipt)
    else:
        numbers = ", ".join(map(str, sorted([*kept, *counting])))
        raise RefcellError(f"{student} has no attempt {number}. Choose from: {numbers}.")
    return refresh_grades(assignment, student)[0]


def _shelf_of(course: Course, name: str, typed_name: str) -> Shelf:
    shelf = Shelf(course, name, Students.read(course).id_of(typed_name))
    submitters = course.submitters(name)
    if shelf.student in submitters or shelf.receipts():
        return shelf
    if not submitters:
        raise RefcellError(f"There are no submissions of {name} yet.")
    raise unknown(f"submission of {name} from", typed_name, submitters)
