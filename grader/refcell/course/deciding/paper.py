"""Enters work that was handed in on paper, so that a person can give it marks."""

from refcell.course.assignment import CourseAssignment
from refcell.course.batch.grade import grade_cold
from refcell.files import write_atomically
from refcell.grading.submitted_files import PAPER_FILE


def enter_on_paper(assignment: CourseAssignment, student: str) -> None:
    """For a student with no submission. Every part then waits for a mark."""
    note = f"{student} handed in {assignment.name} on paper.\n"
    write_atomically(assignment.submitted(student) / PAPER_FILE, note)
    grade_cold(assignment, student, unconfined=True)  # there is no code to confine
