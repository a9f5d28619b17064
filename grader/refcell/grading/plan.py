"""An assignment as it is marked today: the released paper, the solutions and the settings."""

import ast
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import refcell
from refcell.course.folder import Course
from refcell.course.settings import SETTINGS_FILE, AssignmentSettings
from refcell.errors import RefcellError, unknown
from refcell.exercises.exercise_set import ExerciseSet, assignment_files, read_assignment
from refcell.exercises.solution_code import definition
from refcell.files import digest
from refcell.notebook.released_assignment import Question, ReleasedAssignment, questions_of
from refcell.notebook.template import TemplateCell, template_cells


def chosen_questions(course: Course, exercise_set: ExerciseSet) -> dict[str, Question]:
    """The declared questions, with the instructor's points and without the dropped ones."""
    declared, settings = assignment_files(course.root), course.settings.of(exercise_set.name)
    for name in course.settings.assignments.keys() - declared.keys():
        raise RefcellError(
            f"{course.root / SETTINGS_FILE}: {unknown('assignment', name, declared)}"
        )
    for part in [*settings.drop, *settings.points]:
        if part not in exercise_set.exercises:
            problem = unknown(f"part of {exercise_set.name} called", part, exercise_set.exercises)
            raise RefcellError(f"{course.root / SETTINGS_FILE}: {problem}")
    return {
        part: replace(question, points=settings.points.get(part, question.points))
        for part, question in questions_of(exercise_set).items()
        if part not in settings.drop
    }


@dataclass(frozen=True)
class GradingPlan:
    course: Course
    exercise_set: ExerciseSet
    released: ReleasedAssignment
    paper: ReleasedAssignment  # the released draw, with today's questions and points

    @classmethod
    def read(cls, course: Course, assignment: str) -> "GradingPlan":
        course.require_released(assignment)
        exercise_set = read_assignment(course.root, assignment)
        released = ReleasedAssignment.read(course.release(assignment))
        for part in released.questions:
            if part not in exercise_set.exercises:
                raise RefcellError(
                    f"{exercise_set.path}: students were given the part {part}, which is no "
                    "longer there. "
                    f"Put it back; to leave it unmarked, list it under `drop` in {SETTINGS_FILE}."
                )
        chosen = chosen_questions(course, exercise_set)
        asked = {part: question for part, question in chosen.items() if part in released.questions}
        return cls(course, exercise_set, released, replace(released, questions=asked))

    @property
    def name(self) -> str:
        return self.paper.name

    @property
    def settings(self) -> AssignmentSettings:
        return self.course.settings.of(self.name)

    @cached_property
    def released_slots(self) -> list[TemplateCell]:
        return template_cells(self.released)

    @cached_property
    def slots(self) -> dict[str, TemplateCell]:
        return {slot.name: slot for slot in template_cells(self.paper)}

    @cached_property
    def keys(self) -> dict[str, str]:
        """For each part, a digest of all that its verdict rests on besides the evidence."""
        exercise_set = self.exercise_set
        declared = {part: definition(exercise_set, part) for part in exercise_set.exercises}
        shared = [node for node in exercise_set.tree.body if node not in declared.values()]
        common = "".join(map(ast.dump, shared)) + _checker_digest()
        keys: dict[str, str] = {}
        for part, exercise in exercise_set.exercises.items():
            earlier = [keys.get(name, "") for name in exercise.asks_for]
            keys[part] = digest(map(str.encode, [common, ast.dump(declared[part]), *earlier]))
        return keys

    @cached_property
    def digest(self) -> str:
        """Changes whenever submissions have to be judged again."""
        marked = [(self.keys[part], each.points) for part, each in self.paper.questions.items()]
        return digest([repr(marked).encode()])


@cache
def _checker_digest() -> str:
    package = Path(refcell.__file__).parent
    files = sorted(
        file for name in ("answers", "checking") for file in (package / name).rglob("*.py")
    )
    return digest(file.read_bytes() for file in files)
