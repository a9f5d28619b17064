"""Enters an assignment's cells in the gradebook, through nbgrader, keeping the grades it has."""

import json
import shutil
from datetime import datetime
from typing import Any

import nbformat
from nbgrader.api import Comment, Grade, Gradebook
from nbgrader.preprocessors import ComputeChecksums, SaveCells

from refcell.course.folder import Course
from refcell.course.nbgrader_config import put_scripts_on_path
from refcell.gradebook.store import open_gradebook
from refcell.notebook.released_assignment import ReleasedAssignment
from refcell.notebook.template import homework_notebook


def connect(course: Course) -> Gradebook:
    """Opens the gradebook, and creates it if need be."""
    put_scripts_on_path()
    return Gradebook(f"sqlite:///{course.gradebook}", course.settings.course)


def checksummed(notebook: dict[str, Any]) -> nbformat.NotebookNode:
    return ComputeChecksums().preprocess(nbformat.from_dict(notebook), {})[0]


def register(course: Course, paper: ReleasedAssignment) -> None:
    """SaveCells alone refuses to add or remove a cell once there are submissions."""
    name = paper.name
    notebook = checksummed(homework_notebook(paper))
    cells = {cell.metadata.nbgrader.grade_id: cell for cell in notebook.cells}
    with connect(course) as book:
        book.update_or_create_assignment(name)
        kernelspec = json.dumps(notebook.metadata.kernelspec)
        entry = book.update_or_create_notebook(name, name, kernelspec=kernelspec)
        if entry.submissions:
            _remove_other_cells(course, book, entry, set(cells))
            for cell_id, cell in cells.items():
                _add_cell(book, name, cell_id, cell)
    _rescale_marks(course, paper)
    place = {"assignment": name, "notebook": name, "db_url": f"sqlite:///{course.gradebook}"}
    SaveCells().preprocess(notebook, {"nbgrader": place})


def _rescale_marks(course: Course, paper: ReleasedAssignment) -> None:
    """A typed mark keeps its share when a part's points change. A share of 0 is marked again.

    The scale has a table of its own, since Formgrader's Generate can put back older points.
    """
    with open_gradebook(course) as book:
        book.execute(
            """CREATE TABLE IF NOT EXISTS refcell_scale
            (assignment TEXT, part TEXT, points REAL, PRIMARY KEY (assignment, part))"""
        )
        query = "SELECT part, points FROM refcell_scale WHERE assignment = ?"
        before = dict(book.execute(query, (paper.name,)))
        if any(before.get(part) and not each.points for part, each in paper.questions.items()):
            _back_up(course)  # marks out of 0 cannot be scaled back
        for part, question in paper.questions.items():
            old, new = before.get(part, question.points), question.points
            if old != new:
                book.execute(
                    """UPDATE grade SET manual_score = round(manual_score * ?, 6) WHERE cell_id IN (
                    SELECT c.id FROM base_cell c JOIN notebook n ON n.id = c.notebook_id
                    WHERE n.name = ? AND c.name = ?)""",
                    (new / old if old else None, paper.name, part),
                )
            book.execute("REPLACE INTO refcell_scale VALUES (?, ?, ?)", (paper.name, part, new))


def _add_cell(book: Gradebook, name: str, cell_id: str, cell: nbformat.NotebookNode) -> None:
    flags, where = cell.metadata.nbgrader, (cell_id, name, name)
    book.update_or_create_source_cell(*where, cell_type=cell.cell_type)
    if flags.grade:
        book.update_or_create_grade_cell(*where, cell_type=cell.cell_type, max_score=flags.points)
    if flags.solution:
        book.update_or_create_solution_cell(*where)


def _remove_other_cells(course: Course, book: Gradebook, entry: Any, kept: set[str]) -> None:
    every = [*entry.grade_cells, *entry.solution_cells, *entry.source_cells]
    gone = [cell for cell in every if cell.name not in kept]
    if gone:  # a marker's work may go with them
        _back_up(course)
    for cell in gone:
        for table in (Grade, Comment):
            book.db.query(table).filter(table.cell_id == cell.id).delete()
        book.db.delete(cell)
    book.db.commit()


def _back_up(course: Course) -> None:
    copy = course.root / f"gradebook-before-{datetime.now():%Y%m%d-%H%M%S-%f}.db"
    shutil.copyfile(course.gradebook, copy)
