"""An assignment as it is marked today: the released paper, the solutions and the settings."""

import ast
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import refcell
from refcell.authoring.homework import Slot, slots
from refcell.core.catalog import Unit, assignment_files, read_assignment
from refcell.core.errors import RefcellError, unknown
from refcell.core.exercise import parameters
from refcell.core.worked import definition
from refcell.grading.course import Course
from refcell.grading.settings import SETTINGS_FILE, AssignmentSettings
from refcell.learner.paper import Paper, Question, digest, questions_of


def chosen_questions(course: Course, unit: Unit) -> dict[str, Question]:
    """The declared questions, with the instructor's points and without the dropped ones."""
    declared, settings = assignment_files(course.root), course.settings.of(unit.name)
    for name in course.settings.assignments.keys() - declared.keys():
        raise RefcellError(
            f"{course.root / SETTINGS_FILE}: {unknown('assignment', name, declared)}"
        )
    for part in [*settings.drop, *settings.points]:
        if part not in unit.exercises:
            problem = unknown(f"part of {unit.name} called", part, unit.exercises)
            raise RefcellError(f"{course.root / SETTINGS_FILE}: {problem}")
    return {
        part: replace(question, points=settings.points.get(part, question.points))
        for part, question in questions_of(unit).items()
        if part not in settings.drop
    }


@dataclass(frozen=True)
class Scheme:
    course: Course
    unit: Unit
    released: Paper
    paper: Paper  # the released draw, with today's questions and points

    @classmethod
    def read(cls, course: Course, assignment: str) -> "Scheme":
        course.require_released(assignment)
        unit = read_assignment(course.root, assignment)
        released = Paper.read(course.release(assignment))
        for part in released.questions:
            if part not in unit.exercises:
                raise RefcellError(
                    f"{unit.path}: students were given the part {part}, which is no longer there. "
                    f"Put it back; to leave it unmarked, list it under `drop` in {SETTINGS_FILE}."
                )
        chosen = chosen_questions(course, unit)
        asked = {part: question for part, question in chosen.items() if part in released.questions}
        return cls(course, unit, released, replace(released, questions=asked))

    @property
    def name(self) -> str:
        return self.paper.name

    @property
    def settings(self) -> AssignmentSettings:
        return self.course.settings.of(self.name)

    @cached_property
    def released_slots(self) -> list[Slot]:
        return slots(self.released)

    @cached_property
    def slots(self) -> dict[str, Slot]:
        return {slot.name: slot for slot in slots(self.paper)}

    @cached_property
    def keys(self) -> dict[str, str]:
        """For each part, a digest of all that its verdict rests on besides the evidence."""
        unit = self.unit
        declared = {part: definition(unit, part) for part in unit.exercises}
        shared = [node for node in unit.tree.body if node not in declared.values()]
        common = "".join(map(ast.dump, shared)) + _checker_digest()
        keys: dict[str, str] = {}
        for part, exercise in unit.exercises.items():
            functions = [exercise.solve, *(one.compute for one in exercise.mistakes)]
            functions += [*(one.compute for one in exercise.also), exercise.rule or exercise.solve]
            earlier = [keys.get(name, "") for each in functions for name in parameters(each)]
            keys[part] = digest(map(str.encode, [common, ast.dump(declared[part]), *earlier]))
        return keys

    @cached_property
    def digest(self) -> str:
        """Changes whenever submissions have to be judged again."""
        marked = [(self.keys[part], each.points) for part, each in self.paper.questions.items()]
        return digest([repr(marked).encode()])


@cache
def _checker_digest() -> str:
    files = sorted((Path(refcell.__file__).parent / "core").rglob("*.py"))
    return digest(file.read_bytes() for file in files)
