"""Builds source/<assignment>, the folder that nbgrader's generate_assignment starts from."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from refcell.authoring.handout import write_homework_files
from refcell.authoring.homework import Role, dumps, homework_notebook, slots
from refcell.core.catalog import Unit
from refcell.core.errors import RefcellError
from refcell.core.worked import worked_solution
from refcell.grading.course import Course
from refcell.grading.files import write_atomically
from refcell.grading.scheme import chosen_questions
from refcell.learner.paper import Paper, digest


def paper_for(course: Course, unit: Unit) -> Paper:
    assert unit.assignment
    questions = chosen_questions(course, unit)
    if not questions:
        raise RefcellError(f"{unit.path}: the assignment has no parts.")
    return Paper(
        unit.name,
        course.root,
        unit.assignment,
        questions,
        course=course.settings.course,
        personal=course.settings.personal_numbers,
        open_checks=course.settings.of(unit.name).open_checks,
    )


def write_source(course: Course, paper: Paper, unit: Unit) -> None:
    solved = {}
    for slot in slots(paper):
        if slot.role is Role.ANSWER:
            code = worked_solution(unit, slot.part)
            solved[slot.name] = f"{slot.source}\n### BEGIN SOLUTION\n{code}\n### END SOLUTION"
        elif slot.role in (Role.ID, Role.WRITTEN):
            solved[slot.name] = f"{slot.source}\n### BEGIN SOLUTION\n### END SOLUTION"
    folder, text = course.source(paper.name), dumps(homework_notebook(paper, solved))
    built = course.root / "source" / f".{paper.name}.digest"
    if folder.exists() and (not built.exists() or built.read_text() != _digest(folder)):
        kept = course.root / "replaced" / "source" / f"{paper.name}-{datetime.now():%Y%m%d-%H%M%S}"
        shutil.copytree(folder, kept, dirs_exist_ok=True)  # somebody edited it by hand
    with replacing(folder) as new:
        write_homework_files(new, paper, unit)
        (new / f"{paper.name}.ipynb").write_text(text)
    write_atomically(built, _digest(folder))


def _digest(folder: Path) -> str:
    return digest(file.read_bytes() for file in sorted(folder.iterdir()) if file.is_file())


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `folder` only if filling it succeeds."""
    new, old = (folder.with_name(f".{folder.name}.{end}") for end in ("new", "old"))
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    new.mkdir(parents=True)
    try:
        yield new
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)
