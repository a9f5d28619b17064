"""One submission, repaired and executed: all that judging needs, with no kernel in sight."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from refcell.course.folder import Course
from refcell.files import write_atomically


class Shown(BaseModel):
    """A cell as markers and students see it. Its HTML is inert."""

    slot: str = ""  # the release's name for it; empty for a cell of the student's own
    is_code: bool
    source: str
    html: str
    outputs: list[str] = []


class Answer(BaseModel):
    """What the notebook gave for one part. Evidence is kept as its JSON text."""

    evidence: str | None = None
    final: str | None = None  # at the end of the notebook, where that differs
    saved: str | None = None  # in the outputs as submitted, where that differs
    work: str = ""  # a digest of what was typed under the part; empty if nothing was
    absent: bool = False  # neither its question nor its answer cell was in the notebook
    error: str = ""  # why its cells failed


class Run(BaseModel):
    format: int = 1
    stamp: str  # a digest of the submission and of the release that it ran against
    limits: dict[str, Any] | None = None  # those in force, if one of them was reached
    failure: str | None = None
    student: str = ""  # the id that the notebook drew its numbers for
    quantities: dict[str, int | float | str] = {}
    cells: list[Shown] = []
    answers: dict[str, Answer] = {}
    repairs: list[str] = []
    reviews: list[str] = []
    doubts: list[str] = []  # these need a person only if points were lost


def _path(course: Course, assignment: str, student: str) -> Path:
    return course.records(assignment, student) / "run.json"


def read_run(course: Course, assignment: str, student: str) -> Run | None:
    try:
        return Run.model_validate_json(_path(course, assignment, student).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None  # it is made again from the submission


def write_run(course: Course, assignment: str, student: str, run: Run) -> None:
    write_atomically(_path(course, assignment, student), run.model_dump_json())
