"""The front page: what is left in each assignment. Also the wrong answers that share a pattern."""

import statistics

from refcell.course.assignment import CourseAssignment
from refcell.course.folder import Course
from refcell.course.grades import student_grades
from refcell.desk.shown import Json, part_shown, submission_of
from refcell.gradebook.marking_store import IN_A_FILE
from refcell.reports import report_figures
from refcell.reports.stages import STAGES
from refcell.reports.status import AssignmentStatus


def term(course: Course) -> Json:
    """It reads no grades, so that the page can show at once and fill in each assignment after."""
    released = course.released()
    waiting = [name for name in course.assignments() if name not in released]
    return {"released": released, "notReleased": waiting}


def progress(assignment: CourseAssignment) -> Json:
    grades = student_grades(assignment)
    status = AssignmentStatus.of(assignment.course, assignment.name, grades)
    counted = report_figures.counted(grades)
    questions = []
    for part, outline in assignment.outline.parts.items():
        left = sum(each.marks[part].points is None for each in counted)
        if left or outline.written:
            lacking = sum(each.marks[part].lacks_an_item for each in counted)
            counts = {"left": left, "total": len(counted), "lacking": lacking}
            with assignment.open_gradebook() as book:
                holders = book.holders(assignment.name, part)
            out = (each for each in counted if holders.get(each.student_id) == IN_A_FILE)
            counts["inFiles"] = sum(each.marks[part].points is None for each in out)
            questions.append(part_shown(assignment, part, None) | counts)
    scores = [each.score for each in grades if each.score is not None]
    return {
        "title": assignment.outline.title,
        "stages": [[name, status.counts[name]] for name in STAGES],
        "questions": questions if counted else [],
        "reviews": sum(bool(each.reviews) and not each.pending for each in grades),
        "patterns": len(report_figures.undiagnosed(counted)),
        "mean": statistics.fmean(scores) if scores else None,
        "maxScore": sum(assignment.outline.points.values()),
        "next": status.next_step,
    }


def first_task(assignment: CourseAssignment) -> list[str]:
    """The address of the first written part that has answers to mark, or else the front page's."""
    with assignment.open_gradebook() as book:
        for part, outline in assignment.outline.parts.items():
            if outline.written and book.has_unmarked(assignment.name, part):
                return [assignment.name, "mark", part]
    return []


def list_patterns(assignment: CourseAssignment) -> list[Json]:
    """Wrong answers that the checker cannot explain, grouped by how they differ from the key."""
    parts = {outline.number: part for part, outline in assignment.outline.parts.items()}
    found = report_figures.undiagnosed(report_figures.counted(student_grades(assignment)))
    return [
        part_shown(assignment, parts[each.number], None)
        | {"pattern": each.name, "students": each.students}
        for each in found
    ]


def open_pattern(assignment: CourseAssignment, part: str, students: list[str]) -> list[Json]:
    submissions = (submission_of(assignment, student) for student in students)
    return [each.member(part) | each.answer(part) for each in submissions]
