"""Turns a chapter's Jupytext source into a notebook, with each marker as its exercise's cells."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from refcell.answers.kinds import Written
from refcell.errors import RefcellError, unknown
from refcell.exercises.exercise_set import ExerciseSet, read_chapter
from refcell.exercises.solution_code import worked_solution
from refcell.notebook.contents import chapter_number, chapter_sources, solutions_file
from refcell.notebook.template import METADATA

_FORMAT = {"extension": ".md", "split_at_heading": True}
# A comment alone on its line is a marker, so that a mistyped one is never dropped in silence.
_MARKER = re.compile(r"^[ \t]*<!--\s*(.*?)\s*-->[ \t]*$", re.MULTILINE)
_LISTING = re.compile(r"^```(?!python\b)(?=\w)", re.MULTILINE)
_DISGUISE = "```listing:"
_EXERCISE = re.compile(r"exercise\s*:\s*(\S+)")


def chapter_exercises(root: Path, stem: str) -> ExerciseSet | None:
    """The chapter's exercises, if it has a solutions file."""
    path = solutions_file(root, stem)
    return read_chapter(root, path) if path.is_file() else None


def expand_chapter(root: Path, stem: str, solved: bool = False) -> NotebookNode:
    """The chapter, not yet executed. `solved` fills in the reference solutions."""
    source = chapter_sources(root)[stem]
    exercise_set = chapter_exercises(root, stem)
    cells: list[NotebookNode] = []
    marked: list[str] = []
    try:
        for part in _parts(source):
            if not isinstance(part, str):
                cells.append(part)
            elif part == "progress":
                cells.append(new_code_cell(f"progress({chapter_number(stem)})"))
            elif exercise_set is None:
                raise RefcellError(f"<!-- {part} --> needs {solutions_file(root, stem)}.")
            else:
                marked.append(_marked_id(part, exercise_set))
                number = f"{chapter_number(stem)}.{len(marked)}"
                cells += _exercise_cells(exercise_set, marked[-1], number, solved)
        if exercise_set:
            _check_markers(marked, exercise_set)
    except RefcellError as error:
        raise RefcellError(f"{source}: {error}") from None
    _name_cells(cells)
    return new_notebook(cells=cells, metadata=METADATA)


def _parts(source: Path) -> Iterator[NotebookNode | str]:
    """The source's cells in order, with the text of each marker where it stands."""
    # Jupytext would make a code cell of an R listing too, so it is not told their languages.
    disguised = _LISTING.sub(_DISGUISE, source.read_text(encoding="utf-8-sig"))
    for cell in jupytext.reads(disguised, _FORMAT).cells:
        if cell.cell_type == "code":
            yield new_code_cell(cell.source)
            continue
        for position, text in enumerate(_MARKER.split(cell.source.replace(_DISGUISE, "```"))):
            if position % 2:
                yield text
            elif text.strip():
                yield new_markdown_cell(text.strip("\n"))


def _marked_id(marker: str, exercise_set: ExerciseSet) -> str:
    """The exercise that a marker's text names."""
    found = _EXERCISE.fullmatch(marker)
    if not found:
        raise RefcellError(
            f"<!-- {marker} --> is not a marker. Write <!-- exercise: ID --> or <!-- progress -->."
        )
    if found[1] not in exercise_set.exercises:
        raise unknown("exercise", found[1], exercise_set.exercises)
    return found[1]


def _check_markers(marked: list[str], exercise_set: ExerciseSet) -> None:
    """Each exercise must be marked once, in the order of the solutions file."""
    for exercise_id in exercise_set.exercises:
        if exercise_id not in marked:
            raise RefcellError(f"add the line <!-- exercise: {exercise_id} --> where it belongs.")
        if marked.count(exercise_id) > 1:
            raise RefcellError(f"the exercise {exercise_id} is marked more than once.")
    for here, there in zip(marked, exercise_set.exercises, strict=True):
        if here != there:
            raise RefcellError(
                f"{here} comes before {there} here, but after it in {exercise_set.path.name}. "
                "Put the two in the same order."
            )


def _exercise_cells(
    exercise_set: ExerciseSet, name: str, number: str, solved: bool
) -> list[NotebookNode]:
    """An exercise's prompt, its answer cell and its check."""
    exercise = exercise_set.exercises[name]
    written = isinstance(exercise.kind, Written)
    instruction = "" if written else exercise.kind.instruction()
    prompt = f"### Exercise {number}: {exercise.title}\n\n{exercise.prompt}\n\n{instruction}"
    if written:
        answer = new_markdown_cell("*Double-click here and write your answer.*")
        reveal = f'solution("{name}")'
        # One line: IPython forgives the space that is left behind only on a cell's first line.
        closing = reveal if solved else f"# {reveal}  # Remove the first # for the model answer."
    else:
        blank = f"{name} = {exercise.kind.blank()}"
        answer = new_code_cell(worked_solution(exercise_set, name) if solved else blank)
        closing = f'check("{name}", {name})'
    cells = {
        "prompt": new_markdown_cell(prompt.strip()),
        "answer": answer,
        "check": new_code_cell(closing),
    }
    for role, cell in cells.items():
        cell.metadata["refcell"] = {"exercise": name, "role": role}
    return list(cells.values())


def _name_cells(cells: list[NotebookNode]) -> None:
    """Gives each cell an id made from its content, so that an edit changes only its own cell."""
    seen: Counter[str] = Counter()
    for cell in cells:
        content = str(cell.metadata.get("refcell") or cell.source)
        seen[content] += 1
        cell.id = hashlib.sha256(f"{seen[content]}|{content}".encode()).hexdigest()[:12]
