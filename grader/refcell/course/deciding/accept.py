"""Records what a person has decided about the submissions that were sent to one."""

from collections.abc import Sequence

from refcell.course.assignment import CourseAssignment
from refcell.course.batch.grade import refresh_grades
from refcell.course.folder import Course
from refcell.course.grades import student_grades
from refcell.course.submissions.receipt import read_receipt, write_receipt
from refcell.course.submissions.students import Students
from refcell.errors import RefcellError, unknown
from refcell.gradebook.student_grade import StudentGrade
from refcell.wording.message import Message


def accept(course: Course, name: str, typed_names: Sequence[str]) -> list[StudentGrade]:
    """Lets these students' marks stand, until the work changes or a new reason comes up.

    Lateness is left open while there is any other reason, so that it is never waived in passing.
    """
    assignment = CourseAssignment(course, name)
    students = list(map(Students.read(course).id_of, typed_names))
    waiting = {each.student_id: each for each in student_grades(assignment) if each.reviews}
    if not waiting:
        raise RefcellError(f"No submission of {name} is waiting for review.")
    for student in students:
        if student not in waiting:
            raise unknown("submission waiting for review from", student, waiting)
        if waiting[student].pending:
            raise RefcellError(f"{student}: {waiting[student].reviews[0]}")
    about_work = {
        student: [each for each in grade.reviews if each not in grade.late_reviews]
        for student in students
        if (grade := waiting[student]).is_flagged
    }
    with assignment.open_gradebook() as book:
        book.accept(name, about_work)
    for student in set(students) - about_work.keys():
        accept_lateness(course, name, student, waiting[student].reviews)
    return [each for each in refresh_grades(assignment) if each.student_id in students]


def accept_lateness(course: Course, name: str, student: str, reasons: list[Message]) -> None:
    """It goes on the receipt, and so outlasts a file that is replaced."""
    receipt = read_receipt(course, name, student)
    choices = [each for each in reasons if each.code.startswith("late.displaced")]
    receipt.chosen |= bool(choices)
    receipt.accepted += [each for each in reasons if each not in choices]
    write_receipt(course, name, student, receipt)
