"""Enters the marks in other markers' files: all of them, or none if any cannot be trusted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from refcell.course.assignment import CourseAssignment
from refcell.course.batch.grade import refresh_grades
from refcell.course.deciding.paper import enter_on_paper
from refcell.course.submissions.shelf import Shelf
from refcell.course.submissions.students import Students
from refcell.desk import marks
from refcell.desk.mark_files import TypedRow, read_marks_file, read_rows, typed_points
from refcell.desk.marks import Change, Marking, answer_key
from refcell.errors import RefcellError, unknown
from refcell.gradebook.carrying import described
from refcell.gradebook.marking_store import MarkingStore
from refcell.gradebook.rows import StoredSubmission, TypedMark
from refcell.gradebook.rubric import Rubric
from refcell.text import simplified
from refcell.wording.message import message


@dataclass(frozen=True)
class Choices:
    overwrite: bool = False  # a file's mark replaces one that is already there
    skip: bool = False  # the marks that can be trusted are entered, though others cannot
    paper: bool = False  # a student with no submission handed in on paper


@dataclass(frozen=True)
class Imported:
    entered: int
    unchanged: int
    problems: list[str]  # with any of these and no `skip`, nothing was entered


@dataclass(frozen=True)
class _Entry:
    where: str
    person: str
    change: Change  # with no `answer`, it is for work on paper that has yet to be entered


def import_marks(
    assignment: CourseAssignment, paths: Sequence[Path], choices: Choices, person: str
) -> Imported:
    reader = _Reader(assignment, choices, person)
    entries = _without_clashes([each for path in paths for each in reader.entries(path)], reader)
    on_paper = [each for each in entries if not each.change.answer]
    with assignment.open_gradebook() as book:
        entries = [each for each in entries if not each.change.answer or reader.allows(book, each)]
    if reader.problems and not choices.skip:
        return Imported(0, 0, reader.problems)
    for student in dict.fromkeys(each.change.student for each in on_paper):
        enter_on_paper(assignment, student)
    with assignment.open_gradebook() as book, book.all_or_nothing():
        entered = 0
        for each in entries:
            change = each.change
            result = book.submissions(assignment.name, change.student)[change.student].result
            assert result
            change.answer = change.answer or answer_key(change.student, change.part, result)
            entered += marks.write_or_raise(assignment, book, [change], each.person)
    refresh_grades(assignment)
    return Imported(entered, len(entries) - entered, reader.problems)


def _without_clashes(entries: list[_Entry], reader: "_Reader") -> list[_Entry]:
    """One entry for each answer. Where two disagree, neither is kept."""
    first: dict[tuple[str, str], _Entry] = {}
    clashing = set()
    for each in entries:
        place = each.change.student, each.change.part
        other = first.setdefault(place, each)
        if reader.typed(other.change) != reader.typed(each.change):
            clashing.add(place)
            reader.note(each.where, each.change, message("desk.given-twice", other=other.where))
    return [each for place, each in first.items() if place not in clashing]


@dataclass
class _Reader:
    """Turns files into changes, and notes what is wrong with the rest."""

    assignment: CourseAssignment
    choices: Choices
    person: str
    problems: list[str] = field(default_factory=list)

    def entries(self, path: Path) -> Iterator[_Entry]:
        if path.suffix.lower() in (".html", ".htm"):
            raise RefcellError(f"{path} is the page itself. Import the file that its marker saved.")
        return self._saved(path) if path.suffix.lower() == ".json" else self._typed(path)

    def note(self, where: str, change: Change, why: object) -> None:
        self.problems.append(f"{where} ({change.student}, `{change.part}`): {why}")

    def typed(self, change: Change) -> TypedMark:
        rubric = self._rubrics.get(change.part, Rubric())
        return change.mark.typed(rubric, self.assignment.outline.points.get(change.part, 0))

    def allows(self, book: MarkingStore, entry: _Entry) -> bool:
        refused = marks.refusals(self.assignment, book, [entry.change])
        for each in refused:
            given = message("desk.file-has", marks=described(self.typed(entry.change)))
            self.note(entry.where, entry.change, f"{each.why} {given}" if each.now else each.why)
        return not refused

    def _saved(self, path: Path) -> Iterator[_Entry]:
        file, name = read_marks_file(path), self.assignment.name
        if file.assignment != name:
            raise RefcellError(f"{path} has marks for {file.assignment}, not for {name}.")
        for number, change in enumerate(file.marks, 1):
            where = f"{path}, mark {number}"
            change.student = self._owners.get(change.answer, "")
            if not change.student or change.part not in self.assignment.outline.parts:
                why = message("desk.no-such-answer", part=change.part)
                self.problems.append(f"{where}: {why}")
            elif not self._is_current(change.student):
                self.note(where, change, message("desk.not-graded", assignment=name))
            else:
                if self.choices.overwrite:
                    change.was = self._marking(change.student, change.part)
                change.reason = change.reason or f"Imported from {path.name}"
                yield _Entry(where, file.marker[:100] or self.person, change)

    def _typed(self, path: Path) -> Iterator[_Entry]:
        if not (rows := read_rows(path)):
            raise RefcellError(f"{path} has no row with points or a comment.")
        for row in rows:
            try:
                yield _Entry(row.where, f"{self.person}, from {path.name}", self._change(row))
            except RefcellError as error:
                self.problems.append(f"{row.where} ({row.student}, `{row.part}`): {error}")

    def _change(self, row: TypedRow) -> Change:
        student, part = self._student(row.student), self._part(row.part)
        out_of = self.assignment.outline.points[part]
        points, answer, now = typed_points(row, out_of), "", Marking()
        if not 0 <= (points or 0) <= out_of:
            why = message("desk.out-of-range", part=part, out_of=out_of, points=points)
            raise RefcellError(str(why))
        if self.assignment.submitted(student).exists():
            if not self._is_current(student):
                raise RefcellError(str(message("desk.not-graded", assignment=self.assignment.name)))
            stored, now = self._stored[student], self._marking(student, part)
            assert stored.result
            answer = answer_key(student, part, stored.result)
        elif not self.choices.paper:
            raise RefcellError(str(message("desk.no-submission")))
        had = now.typed(self._rubrics.get(part, Rubric()), out_of)
        mark = now if points in (None, had.points) else Marking(points=points)
        mark = mark.model_copy(update={"comment": row.comment or now.comment})
        if mark != now and answer:
            self._require_same_attempt(student, part, row.attempt)
        pairs = (points, had.points), (row.comment or None, had.comment)
        differs = any(None not in pair and pair[0] != pair[1] for pair in pairs)
        if differs and not self.choices.overwrite:
            raise RefcellError(str(message("desk.marked-differently", marks=described(had))))
        return Change(student=student, part=part, answer=answer, was=now, mark=mark)

    def _require_same_attempt(self, student: str, part: str, attempt: str) -> None:
        """A spreadsheet does not say which answer its marker saw, unless it names the attempt."""
        answers = {each.answer_to(part) for each in self._stored[student].results}
        number = Shelf(self.assignment.course, self.assignment.name, student).counting
        if len(answers) > 1 and attempt != str(number):
            code = "desk.other-attempt" if attempt else "desk.which-attempt"
            raise RefcellError(str(message(code, number=number)))

    def _student(self, typed: str) -> str:
        people = self._students.people
        student = typed if typed in people else self._students.id_of(typed)
        if student not in people:
            raise RefcellError("No one student has this id, username or name.")
        return student

    def _part(self, typed: str) -> str:
        """By its name, its title or its number."""
        parts = self.assignment.outline.parts
        plain = re.sub(r"^(?:part|question|q)(?=\d+$)", "", simplified(typed))
        found = [
            name
            for name, each in parts.items()
            if plain in (simplified(name), simplified(each.title), str(each.number))
        ]
        if typed not in parts and len(found) != 1:
            raise unknown("part", typed, parts)
        return typed if typed in parts else found[0]

    def _is_current(self, student: str) -> bool:
        result = self._stored.get(student, StoredSubmission()).result
        return bool(result and self.assignment.is_current(student, result))

    def _marking(self, student: str, part: str) -> Marking:
        return Marking.of(self._stored[student], part, self.assignment.outline.points[part])

    @cached_property
    def _stored(self) -> dict[str, StoredSubmission]:
        with self.assignment.open_gradebook() as book:
            return book.submissions(self.assignment.name)

    @cached_property
    def _rubrics(self) -> dict[str, Rubric]:
        with self.assignment.open_gradebook() as book:
            return book.rubrics(self.assignment.name)

    @cached_property
    def _students(self) -> Students:
        return Students.read(self.assignment.course)

    @cached_property
    def _owners(self) -> dict[str, str]:
        """Whose each answer is, in any of their attempts."""
        return {
            answer_key(student, part, result): student
            for student, stored in self._stored.items()
            for result in stored.results
            for part in result.parts
        }
