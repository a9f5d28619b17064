"""Reads the solutions folder: a file per chapter, and homework/ with a file per assignment."""

import ast
import traceback
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from refcell.answers.kinds import Kind
from refcell.errors import RefcellError, unknown
from refcell.exercises.content import assignment_files
from refcell.exercises.data import dataset_names
from refcell.exercises.declaration import Exercise, parameters
from refcell.exercises.draw import Assignment


@dataclass(frozen=True, eq=False)
class ExerciseSet:
    """The exercises of one chapter or assignment, in the order of their file."""

    name: str
    root: Path
    path: Path
    source: str
    exercises: dict[str, Exercise]
    assignment: Assignment | None

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.source)


def chapter_files(root: Path) -> list[Path]:
    return sorted((root / "solutions").glob("[!_.]*.py"))


def read_chapter(root: Path, path: Path) -> ExerciseSet:
    return _read(root, path, path.stem)


def read_assignment(root: Path, name: str) -> ExerciseSet:
    files = assignment_files(root)
    if name not in files:
        raise unknown("assignment", name, files)
    exercise_set = _read(root, files[name], name)
    if exercise_set.assignment is None:
        raise RefcellError(f"{exercise_set.path}: it needs a line `assignment = Assignment(...)`.")
    return exercise_set


def _read(root: Path, path: Path, name: str) -> ExerciseSet:
    source = path.read_text(encoding="utf-8-sig")
    names: dict[str, Any] = {"__name__": path.stem}
    try:
        exec(compile(source, path, "exec"), names)
    except Exception as error:
        line, cause = blame(path, error)
        raise RefcellError(f"{path}, line {line}: {cause}") from error
    exercises = {each.id: each for each in names.values() if isinstance(each, Exercise)}
    exercise_set = ExerciseSet(name, root, path, source, exercises, names.get("assignment"))
    _validate(exercise_set)
    return exercise_set


def blame(path: Path, error: BaseException) -> tuple[int, str]:
    """The line of a solutions file from which an error came, and its cause."""
    if isinstance(error, SyntaxError) and error.filename == str(path):
        return error.lineno or 1, error.msg
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno or 1 for frame in frames if frame.filename == str(path)]
    sort = "" if isinstance(error, RefcellError) else f"{type(error).__name__}: "
    return [1, *lines][-1], f"{sort}{error}"


def _validate(exercise_set: ExerciseSet) -> None:
    known = dataset_names(exercise_set.root)
    if exercise_set.assignment:
        for name in exercise_set.assignment.samples:
            if name not in known:
                raise RefcellError(f"{exercise_set.path}: {unknown('data set', name, known)}")
        known = [*exercise_set.assignment.samples, *exercise_set.assignment.quantities]
    for each in exercise_set.exercises.values():
        if problem := _problem(each, known, exercise_set.source):
            line = each.solve.__code__.co_firstlineno
            raise RefcellError(f"{exercise_set.path}, line {line}, exercise {each.id}: {problem}")
        known.append(each.id)


def _problem(each: Exercise, known: list[str], source: str) -> str | None:
    if not isinstance(each.kind, Kind):
        return "the first argument must be a kind of answer, such as Number(decimals=2)."
    if not each.prompt:
        return "it needs a docstring, which is its prompt."
    if not isinstance(each.points, int | float) or not each.points >= 0:
        return "points must be a number, 0 or more."
    if each.id in known or source.count(f"\ndef {each.id}(") > 1:
        return "that name is already taken."
    for name in [*parameters(each.solve), *each.asks_for]:
        if name not in known:
            return str(unknown("data set, quantity or earlier exercise", name, known))
    return None
