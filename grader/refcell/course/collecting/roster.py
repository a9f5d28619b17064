"""Adds the students in a roster or an LMS's gradebook export to the course."""

from dataclasses import dataclass
from pathlib import Path

from refcell.course.collecting.students import Students
from refcell.course.folder import Course
from refcell.errors import RefcellError
from refcell.lms.class_list import read_class_list
from refcell.lms.matching import match


@dataclass(frozen=True)
class Enrolled:
    system: str
    added: list[str]
    known: list[str]
    notes: list[str]


def import_roster(course: Course, file: Path) -> Enrolled:
    if file.suffix.lower() == ".zip":
        raise RefcellError(f"A roster is a CSV file. For work, use `refcell collect` on {file}.")
    listed, students = read_class_list(file), Students.read(course)
    people = [person for person in listed.people if not listed.is_test_student(person)]
    matches = match(people, students.people)
    known = [each.student for each in matches if each.student]
    pairs = list(zip(people, matches, strict=True))
    added = students.add(
        [(who, each) for who, each in pairs if not each.student and not each.candidates]
    )
    students.learn(people, matches)
    notes = [
        f"{person} was not added, and may be {' or '.join(sorted(each.candidates))}. "
        "To say which, import a roster with that id and their email or username."
        for person, each in pairs
        if not each.student
    ]
    for entry in listed.entries:
        if entry.submitted_at and "moodle" in entry.person.ids:
            students.moodle_times[entry.person.ids["moodle"]] = entry.submitted_at
    for assignment in course.released():
        students.stamp_moodle_times(assignment, course.submitters(assignment))
    students.save()
    return Enrolled(listed.system, sorted(added), sorted(known), notes + students.notes)
