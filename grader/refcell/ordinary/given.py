"""Reads an ordinary assignment's released notebooks, with their hidden tests and parts."""

import json
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any

from refcell.errors import RefcellError
from refcell.gradebook.nbgrader_tables import MasterCell, MasterNotebook
from refcell.grading.loose_work import OtherFiles
from refcell.notebook.saved.reading import SavedCell, Unreadable, read_notebook

_FENCED = re.compile(r"(?ms)^```.*?^```")
_HEADING = re.compile(r"(?m)^#{1,6}[ \t]+(.+)$")
_POINTS_IN_HEADING = re.compile(r"(?i)[(\[][\d. ]+(points?|pts?|marks?)\.?[)\]]")
_DELIMITER = re.compile(r"(?m)^.*\b(BEGIN|END) (SOLUTION|MARK SCHEME)\b.*\n?")
_BARE_STUB = re.compile(r"[#\s]*YOUR (CODE|ANSWER) HERE\s*(raise NotImplementedError\(\)\s*)?")
_MADE_UP_ID = re.compile(r"cell-[0-9a-f]{8,}")  # as nbgrader's toolbar gives a new cell


class CellType(Enum):
    """Lists the types of cell in nbgrader's toolbar."""

    PLAIN = auto()  # nbgrader knows nothing of it
    READ_ONLY = auto()
    SOLUTION = auto()  # "Autograded answer"
    TEST = auto()
    WRITTEN = auto()  # "Manually graded answer", which may be code
    TASK = auto()


@dataclass(frozen=True)
class GivenCell:
    released: SavedCell  # as the students see it
    master: MasterCell | None = None

    @cached_property
    def role(self) -> CellType:
        if not (master := self.master):
            return CellType.PLAIN
        if master.points is None:
            return CellType.SOLUTION if master.is_solution else CellType.READ_ONLY
        if master.is_task:
            return CellType.TASK
        return CellType.WRITTEN if master.is_solution else CellType.TEST

    @property
    def name(self) -> str:
        return self.master.name if self.master else ""

    @property
    def points(self) -> float:
        return self.master and self.master.points or 0

    @property
    def is_answer(self) -> bool:
        return self.role in (CellType.SOLUTION, CellType.WRITTEN)

    @property
    def is_graded(self) -> bool:
        return self.role in (CellType.TEST, CellType.WRITTEN, CellType.TASK)

    @property
    def locked(self) -> SavedCell:
        """Gives the instructor's version of the cell, with hidden tests, for use in grading."""
        if self.master and self.master.is_code:
            return replace(self.released, source=self.master.source)
        return self.released  # a task's mark scheme stays out

    @property
    def hidden(self) -> str:
        """Gives the cell's lines that students were not shown, such as hidden tests."""
        shown = set(filter(None, self.released.source.splitlines()))
        lines = self.master.source.splitlines() if self.master else []
        return without_delimiters("\n".join(line for line in lines if line not in shown))

    @property
    def metadata(self) -> dict[str, Any]:
        """Gives the cell's nbgrader metadata, which Formgrader needs to show a box for points."""
        if not self.master:
            return {}
        flags = {
            "schema_version": 3,
            "grade_id": self.master.id,
            "grade": self.role in (CellType.TEST, CellType.WRITTEN),
            "solution": self.is_answer,
            "locked": not self.is_answer,
            "task": self.role is CellType.TASK,
        }
        return {"nbgrader": flags | ({"points": self.points} if self.is_graded else {})}


@dataclass(frozen=True)
class Part:
    """Holds one graded cell of an ordinary assignment, with the cells that pose its question."""

    cell: GivenCell
    at: int  # its place among the notebook's given cells
    lead: list[int]  # the places of the cells that lead up to it: its question, and what it tests
    question: list[SavedCell]
    title: str
    stubs: list[SavedCell]  # its answer cells as released, which may say what to do

    @property
    def wording(self) -> str:
        """Gives the question as Markdown, without any "(2 points)".

        An answer cell is included if the instructor put starter code or text in it, beyond a
        placeholder such as "YOUR CODE HERE".
        """
        texts = [_POINTS_IN_HEADING.sub("", cell.source) for cell in self.question]
        stubs = [as_markdown(cell) for cell in self.stubs if not _BARE_STUB.fullmatch(cell.source)]
        return "\n\n".join(text.strip() for text in [*texts, *stubs])


@dataclass(frozen=True)
class GivenNotebook:
    name: str
    language: str
    cells: list[GivenCell]
    withdrawn: Container[str] = ()  # the seals of the cells that only earlier releases had

    @property
    def file(self) -> str:
        return f"{self.name}.ipynb"

    @cached_property
    def parts(self) -> dict[str, Part]:
        return {part.cell.name: part for part in self._parts()}

    def _parts(self) -> Iterator[Part]:
        lead: list[int] = []
        before: list[int] = []  # the lead of the part before
        question: list[SavedCell] = []
        heading = ""
        for at, cell in enumerate(self.cells):
            if not cell.released.is_code and not cell.is_answer:
                heading = _last_heading(cell.released.source) or heading
            if not cell.is_graded:
                lead.append(at)
                continue
            if cell.role is CellType.TEST and not any(self.cells[each].is_answer for each in lead):
                lead = before + lead  # it is a further test of the same answer
            asking = [self.cells[each] for each in lead]
            asking += [cell] if cell.role is CellType.TASK else []
            texts = [it.released for it in asking if not it.released.is_code and not it.is_answer]
            question = texts or question
            stubs = [it.released for it in [*asking, cell] if it.is_answer]
            yield Part(cell, at, lead, question, _title(heading, cell), stubs)
            before, lead = [*lead, at] if cell.is_answer else lead, []


def read_given(folder: Path, master: MasterNotebook, files: OtherFiles) -> GivenNotebook:
    """Reads a released notebook from `folder`, and pairs each cell with the instructor's version.

    `master` holds those versions, from nbgrader's gradebook. `files` holds the pictures that the
    notebook's text cells may link to.
    """
    path, unplaced = folder / f"{master.name}.ipynb", {cell.id: cell for cell in master.cells}
    try:
        released = read_notebook(path, str(path))
    except Unreadable as unreadable:
        raise RefcellError(f"{unreadable.failures[0]} Release the assignment again.") from None
    cells = [
        GivenCell(files.with_pictures(cell), unplaced.pop(_grade_id(raw), None))
        for cell, raw in zip(released, json.loads(path.read_bytes())["cells"], strict=True)
    ]
    # The gradebook has the last word on what is graded, even if the release is out of step.
    cells += [
        GivenCell(SavedCell(each.is_code, "", (each.id,)), each) for each in unplaced.values()
    ]
    return GivenNotebook(master.name, master.language, cells)


def as_markdown(cell: SavedCell) -> str:
    text = without_delimiters(cell.source)
    return f"````python\n{text}\n````" if cell.is_code else text


def without_delimiters(text: str) -> str:
    return _DELIMITER.sub("", text).strip("\n")


def _grade_id(cell: dict[str, Any]) -> str:
    return str(cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", ""))


def _last_heading(text: str) -> str:
    headings = _HEADING.findall(_FENCED.sub("", text))
    return _POINTS_IN_HEADING.sub("", headings[-1]).strip(" #*:.") if headings else ""


def _title(heading: str, cell: GivenCell) -> str:
    assert cell.master
    if heading and _MADE_UP_ID.fullmatch(cell.master.id):
        return heading
    return ": ".join(filter(None, [heading, cell.master.id.replace("_", " ")]))
