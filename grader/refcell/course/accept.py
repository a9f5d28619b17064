"""Records what a person has decided about the submissions that were sent to one."""

from collections.abc import Sequence
from datetime import datetime

from refcell.course.assignment import CourseAssignment
from refcell.course.batch import refresh_grades
from refcell.course.collecting.receipt import read_receipt, write_timestamp
from refcell.course.collecting.students import Students
from refcell.course.folder import Course
from refcell.course.grades import student_grades
from refcell.errors import RefcellError, unknown
from refcell.gradebook.student_grade import StudentGrade


def accept(course: Course, name: str, typed_names: Sequence[str]) -> list[StudentGrade]:
    """Lets these students' marks stand, until they resubmit or a new reason for review comes up."""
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
    with assignment.open_gradebook() as book:
        book.accept(name, {student: waiting[student].reviews for student in students})
    return [each for each in refresh_grades(assignment) if each.student_id in students]


def give_time(course: Course, name: str, typed_name: str, moment: datetime) -> list[StudentGrade]:
    """Says when work came in, in the course's time zone, where the LMS's download did not."""
    assignment = CourseAssignment(course, name)
    student, submitters = Students.read(course).id_of(typed_name), course.submitters(name)
    if not submitters:
        raise RefcellError(f"There are no submissions of {name} yet.")
    if student not in submitters:
        raise unknown(f"submission of {name} from", typed_name, submitters)
    if known := read_receipt(course, name, student).time:
        raise RefcellError(
            f"{student}'s work came with its time, "
            f"{known.astimezone(course.settings.timezone):%Y-%m-%d %H:%M}. "
            "To excuse it, give an extension."
        )
    write_timestamp(assignment.submitted(student), course.settings.in_utc(moment))
    return refresh_grades(assignment, student)
