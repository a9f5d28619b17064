"""Records what a person has decided about the submissions that were sent to one."""

from collections.abc import Sequence
from datetime import datetime

from refcell.core.errors import RefcellError, unknown
from refcell.grading.batch import settle
from refcell.grading.collecting.receipt import read_receipt, write_timestamp
from refcell.grading.collecting.students import Students
from refcell.grading.marking.gradebook import open_gradebook, read_entries, store_result
from refcell.grading.marking.standing import Standing, standings_of
from refcell.grading.scheme import Scheme


def accept(scheme: Scheme, names: Sequence[str]) -> list[Standing]:
    """Their marks stand as they are, until they resubmit or a new concern comes up."""
    students = list(map(Students.read(scheme.course).id_of, names))
    waiting = {each.student_id: each for each in standings_of(scheme) if each.reviews}
    if not waiting:
        raise RefcellError(f"No submission of {scheme.name} is waiting for review.")
    with open_gradebook(scheme.course) as book:
        for student in students:
            if student not in waiting:
                raise unknown("submission waiting for review from", student, waiting)
            if waiting[student].pending:
                raise RefcellError(f"{student}: {waiting[student].reviews[0]}")
            entry = read_entries(book, scheme.name, student)[student]
            assert entry.result
            entry.result.accepted += waiting[student].reviews
            store_result(book, entry, entry.result)
    return [each for each in settle(scheme) if each.student_id in students]


def give_time(scheme: Scheme, name: str, moment: datetime) -> list[Standing]:
    """Says when work came in, in the course's time zone, where the LMS's download did not."""
    course = scheme.course
    student = Students.read(course).id_of(name)
    submitters = course.submitters(scheme.name)
    if not submitters:
        raise RefcellError(f"There are no submissions of {scheme.name} yet.")
    if student not in submitters:
        raise unknown(f"submission of {scheme.name} from", name, submitters)
    if known := read_receipt(course, scheme.name, student).time:
        raise RefcellError(
            f"{student}'s work came with its time, "
            f"{known.astimezone(course.settings.timezone):%Y-%m-%d %H:%M}. "
            "To excuse it, give an extension."
        )
    write_timestamp(course.submitted(scheme.name, student), course.settings.in_utc(moment))
    return settle(scheme, student)
