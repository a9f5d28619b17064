"""Records what a person has decided about the submissions that were sent to one."""

from collections.abc import Sequence
from datetime import datetime

from refcell.course.batch import refresh_grades
from refcell.course.collecting.receipt import read_receipt, write_timestamp
from refcell.course.collecting.students import Students
from refcell.course.grades import StudentGrade, standings_of
from refcell.errors import RefcellError, unknown
from refcell.gradebook.store import open_gradebook, read_entries, store_result
from refcell.grading.plan import GradingPlan


def accept(plan: GradingPlan, names: Sequence[str]) -> list[StudentGrade]:
    """Their marks stand as they are, until they resubmit or a new concern comes up."""
    students = list(map(Students.read(plan.course).id_of, names))
    waiting = {each.student_id: each for each in standings_of(plan) if each.reviews}
    if not waiting:
        raise RefcellError(f"No submission of {plan.name} is waiting for review.")
    with open_gradebook(plan.course) as book:
        for student in students:
            if student not in waiting:
                raise unknown("submission waiting for review from", student, waiting)
            if waiting[student].pending:
                raise RefcellError(f"{student}: {waiting[student].reviews[0]}")
            entry = read_entries(book, plan.name, student)[student]
            assert entry.result
            entry.result.accepted += waiting[student].reviews
            store_result(book, entry, entry.result)
    return [each for each in refresh_grades(plan) if each.student_id in students]


def give_time(plan: GradingPlan, name: str, moment: datetime) -> list[StudentGrade]:
    """Says when work came in, in the course's time zone, where the LMS's download did not."""
    course = plan.course
    student = Students.read(course).id_of(name)
    submitters = course.submitters(plan.name)
    if not submitters:
        raise RefcellError(f"There are no submissions of {plan.name} yet.")
    if student not in submitters:
        raise unknown(f"submission of {plan.name} from", name, submitters)
    if known := read_receipt(course, plan.name, student).time:
        raise RefcellError(
            f"{student}'s work came with its time, "
            f"{known.astimezone(course.settings.timezone):%Y-%m-%d %H:%M}. "
            "To excuse it, give an extension."
        )
    write_timestamp(course.submitted(plan.name, student), course.settings.in_utc(moment))
    return refresh_grades(plan, student)
