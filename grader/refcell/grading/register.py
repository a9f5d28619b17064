"""Enters an assignment's cells in the gradebook, through nbgrader, keeping the grades it has."""

import json
import shutil
from datetime import datetime
from typing import Any

import nbformat
from nbgrader.api import Comment, Grade, Gradebook
from nbgrader.preprocessors import ComputeChecksums, SaveCells

from refcell.authoring.homework import homework_notebook
from refcell.grading.course import Course
from refcell.grading.nbgrader_config import put_scripts_on_path
from refcell.learner.paper import Paper


def connect(course: Course) -> Gradebook:
    """Opens the gradebook, and creates it if need be."""
    put_scripts_on_path()
    return Gradebook(f"sqlite:///{course.gradebook}", course.settings.course)


def checksummed(notebook: dict[str, Any]) -> nbformat.NotebookNode:
    return ComputeChecksums().preprocess(nbformat.from_dict(notebook), {})[0]


def register(course: Course, paper: Paper) -> None:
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
    place = {"assignment": name, "notebook": name, "db_url": f"sqlite:///{course.gradebook}"}
    SaveCells().preprocess(notebook, {"nbgrader": place})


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
        copy = course.root / f"gradebook-before-{datetime.now():%Y%m%d-%H%M%S}.db"
        shutil.copyfile(course.gradebook, copy)
    for cell in gone:
        for table in (Grade, Comment):
            book.db.query(table).filter(table.cell_id == cell.id).delete()
        book.db.delete(cell)
    book.db.commit()
