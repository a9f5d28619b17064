"""The course's students, with every id that any file has given for them.

Names and emails are in nbgrader's gradebook, where Formgrader can edit them. It has room for one
LMS id, so the others are in students.json.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from pydantic import BaseModel, ValidationError

from refcell.course.collecting.receipt import read_receipt, write_timestamp
from refcell.course.folder import Course
from refcell.errors import RefcellError
from refcell.exercises.draw import plain_id
from refcell.files import write_atomically
from refcell.gradebook.store import open_gradebook
from refcell.lms.matching import Match, could_be, handles, namesakes, own_ids, plain_value
from refcell.lms.person import Person, new_student_id

STUDENTS_FILE = "students.json"


class _Saved(BaseModel):
    students: dict[str, Person] = {}
    moodle_times: dict[str, datetime] = {}


@dataclass
class Students:
    course: Course
    people: dict[str, Person]  # by student id
    moodle_times: dict[str, datetime]  # from worksheets, by participant id, until they are used
    notes: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, course: Course) -> "Students":
        path = course.root / STUDENTS_FILE
        try:
            saved = _Saved.model_validate_json(path.read_bytes()) if path.exists() else _Saved()
        except ValidationError as error:
            raise RefcellError(f"{path} is damaged: {error.errors()[0]['msg']}.") from None
        with open_gradebook(course) as book:
            query = "SELECT id, first_name, last_name, email, lms_user_id FROM student"
            rows = {row[0]: row[1:] for row in book.execute(query)}
        folders = {folder.name for folder in course.root.glob("submitted/[!.]*/")}
        students = {}
        for student in sorted(rows.keys() | folders):
            person = students[student] = saved.students.get(student, Person(ids={"id": student}))
            first, last, email, lms_user_id = rows.get(student, [None] * 4)
            if first or last:
                person.first_name, person.last_name = first or "", last or ""
            if lms_user_id and lms_user_id != person.lms_user_id:
                person.ids["lms"] = lms_user_id
            person.ids |= {"student": student} | ({"email": email} if email else {})
        return cls(course, students, saved.moodle_times)

    def id_of(self, typed: str) -> str:
        """The student with this id, username, email or full name. Unless just one, it is kept."""
        people, clue = self.people.items(), plain_value(typed)
        found = [student for student in self.people if plain_id(student) == plain_id(typed)] or [
            student for student, each in people if clue in {*handles(each), plain_value(each.name)}
        ]
        return found[0] if len(found) == 1 else typed

    def learn(self, people: Sequence[Person], matches: Sequence[Match]) -> None:
        """Adds what a file says about the students that it matched."""
        owners = defaultdict(set)
        for student, known in self.people.items():
            for handle in handles(known):
                owners[handle].add(student)
        matched = {each.student for each in matches}
        for person, each, twin in zip(people, matches, namesakes(people), strict=True):
            if not each.student:
                for student in each.candidates & self.people.keys():
                    self.people[student].has_namesake |= twin
                continue
            person = _without(person, {plain_value(each.student)}, kinds=["id"])
            others = {other for handle in handles(person) for other in owners[handle]} - matched
            for other in sorted(others & self.people.keys()):
                if could_be(person, self.people[other]):
                    person = self._reconcile(person, each.student, other)
            self._update(self.people[each.student], person, twin)

    def add(self, strangers: Sequence[tuple[Person, Match]]) -> list[str]:
        """Makes a new student of each person, and enters them in that person's match."""
        taken = {student.casefold() for student in self.people}
        added = []
        for person, each in strangers:
            each.student = student = new_student_id(person, taken)
            taken.add(student.casefold())
            self.people[student] = Person(ids={"student": student})
            self._update(self.people[student], person, twin=bool(each.candidates))
            added.append(student)
        return added

    def _update(self, known: Person, person: Person, twin: bool) -> None:
        known.has_namesake |= twin
        known.alias = known.alias or person.alias
        if person.last_name and not known.last_name:
            known.first_name, known.last_name = person.first_name, person.last_name
        for kind, value in person.ids.items():
            if kind == "moodle" and f"moodle:{value}" not in own_ids(known):
                known.ids[f"moodle/#{value}"] = value
            elif kind.startswith("moodle/"):
                known.ids[kind] = value
            elif kind != "moodle":
                known.ids.setdefault(kind, value)

    def _reconcile(self, person: Person, student: str, other: str) -> Person:
        """A person turns out to be two students. One with no work is dropped."""
        if not any(self.course.root.joinpath("submitted", other).glob("*")):
            self._update(self.people[student], self.people.pop(other), twin=False)
            self.dropped.append(other)
            self.notes.append(f"{other}, who had no work, is {student}: only that id is kept.")
            return person
        self.notes.append(f"{person} has work under two ids, {student} and {other}.")
        return _without(person, handles(self.people[other]), kinds=person.ids)

    def stamp_moodle_times(self, assignment: str, students: Sequence[str]) -> None:
        """Gives the worksheet's time to each of these submissions that has none."""
        for student in students:
            participant = self.people[student].first_id(f"moodle/{assignment}")
            moment = self.moodle_times.pop(participant, None)
            folder = self.course.submitted(assignment, student)
            from_moodle = (
                moment and read_receipt(self.course, assignment, student).system == "moodle"
            )
            if moment and from_moodle and not (folder / "timestamp.txt").exists():
                write_timestamp(folder, self.course.settings.in_utc(moment))

    def save(self) -> None:
        saved = _Saved(students=self.people, moodle_times=self.moodle_times)
        text = saved.model_dump_json(indent=1, exclude_defaults=True)
        write_atomically(self.course.root / STUDENTS_FILE, text)
        rows = [
            [student, each.first_name, each.last_name, each.first_id("email"), each.lms_user_id]
            for student, each in self.people.items()
        ]
        with open_gradebook(self.course) as book:
            book.executemany(
                """INSERT INTO student (id, first_name, last_name, email, lms_user_id)
                VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
                first_name = excluded.first_name, last_name = excluded.last_name,
                email = excluded.email, lms_user_id = excluded.lms_user_id""",
                [[value or None for value in row] for row in rows],
            )
            book.executemany(
                """DELETE FROM student WHERE id = ?
                AND id NOT IN (SELECT student_id FROM submitted_assignment)""",
                [[student] for student in self.dropped],
            )


def _without(person: Person, values: set[str], kinds: Container[str]) -> Person:
    ids = person.ids.items()
    return replace(
        person, ids={k: v for k, v in ids if k not in kinds or plain_value(v) not in values}
    )
