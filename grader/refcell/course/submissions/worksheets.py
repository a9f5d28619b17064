"""What it takes to work with a system whose ids belong to one assignment.

Its gradebook is a worksheet for that assignment, which gives the same ids as the download but
does not say what assignment it is for.
"""

from collections.abc import Iterable, Sequence

from refcell.course.submissions.receipt import amend_receipt, read_receipt
from refcell.course.submissions.students import Students
from refcell.errors import RefcellError
from refcell.lms.class_list import ClassList
from refcell.lms.ids import for_assignment, seen_in
from refcell.lms.matching import Match, match_people
from refcell.lms.person import Person, assignment_kind, assignment_of, system_of
from refcell.lms.system import System
from refcell.lms.systems import SYSTEMS


def match_download(people: Sequence[Person], students: Students, system: System) -> list[Match]:
    """Matches a download's people, allowing that the assignment was set twice in the LMS.

    One known name with a new id for this assignment is a namesake. Several such names mean that
    the whole class has new ids, which then tell nobody apart.
    """
    strict = match_people(people, students.people)
    if not system.per_assignment:
        return strict
    loose = match_people([for_assignment(each, system, None) for each in people], students.people)
    gained = sum(bool(b.student) - bool(a.student) for a, b in zip(strict, loose, strict=True))
    return loose if gained > 1 else strict


def worksheet_would_tell(students: Students, unsure: Match, system: System) -> bool:
    """Whether this assignment's worksheet would pick one of the candidates, by their emails."""
    people = [students.people[student] for student in unsure.candidates]
    linked = all("email" in each.ids and system.name in seen_in(each) for each in people)
    return system.per_assignment and bool(people) and linked


def refuse_other_worksheet(students: Students, assignment: str, book: ClassList) -> None:
    """Raises if the gradebook's ids were collected for another assignment, and not for this one."""
    listed = {person.first_id(book.system.name) for person in book.people.values()}
    collected_for = {
        assignment_of(kind)
        for person in students.people.values()
        for kind, value in person.ids.items()
        if system_of(kind) == book.system.name and value in listed
    } - {""}
    if collected_for and assignment not in collected_for:
        raise RefcellError(
            f"{book.sheet.path} is the worksheet for {min(collected_for)}, not for {assignment}."
        )


def keep_times(students: Students, book: ClassList) -> None:
    """Keeps the times that a gradebook gives, since the work may not be collected yet."""
    for each in book.students:
        if moment := book.system.submitted_at(book.sheet, each.row):
            students.unused_times[each.person.ids[book.system.name]] = moment


def stamp_times(students: Students, assignment: str, submitters: Iterable[str]) -> None:
    """Uses up the kept times of these students' work, stamping the submissions that have none."""
    course = students.course
    for student in submitters:
        folder = course.submitted(assignment, student)
        for system in (each for each in SYSTEMS if each.times_come_separately):
            kinds = assignment_kind(system.name, assignment), system.name
            moment = students.unused_times.pop(students.people[student].first_id(*kinds), None)
            if (
                moment
                and read_receipt(course, assignment, student).timed_by == system.name
                and not (folder / "timestamp.txt").exists()
            ):
                amend_receipt(course, assignment, student, given=moment)
