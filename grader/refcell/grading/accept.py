"""Records that a person has dealt with the submissions that were sent to one."""

from collections.abc import Sequence

from refcell.core.errors import RefcellError, unknown
from refcell.grading.batch import settle
from refcell.grading.marking.gradebook import open_gradebook, read_entries, store_result
from refcell.grading.marking.standing import Standing, standings_of
from refcell.grading.scheme import Scheme


def accept(scheme: Scheme, students: Sequence[str]) -> list[Standing]:
    """Their marks stand as they are, until they resubmit or a new concern comes up."""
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
