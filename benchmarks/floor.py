"""Prints the CPU seconds that each submission's cells need in one warm interpreter.

python floor.py ASSIGNMENT plain      in IPython's shell, as Jupyter runs them
python floor.py ASSIGNMENT rehearsed  in the shell that grading forks, which skips a figure's redraw
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from refcell.course.folder import Course
from refcell.sandbox.shell import PipedZMQShell
from refcell.sandbox.warm import rehearsed_shell


def cells_in(notebook: Path) -> list[dict[str, Any]]:
    return json.loads(notebook.read_bytes())["cells"]


def with_hidden_tests(cells: list[dict[str, Any]], source: Path) -> list[dict[str, Any]]:
    """Puts back the tests of an ordinary assignment. refcell's own homework has none."""
    for number, original in enumerate(cells_in(source)):
        if "### BEGIN HIDDEN TESTS" in "".join(original["source"]):
            cells[number] = original
    return cells


def main(assignment: str, shell_kind: str) -> None:
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    os.environ["NBGRADER_EXECUTION"] = "autograde"
    course, name = Course.around(Path.cwd()), f"{assignment}.ipynb"
    source = course.root / "source" / assignment / name
    notebooks = {
        student: with_hidden_tests(cells_in(course.submitted(assignment, student) / name), source)
        for student in course.submitters(assignment)
    }
    os.chdir(course.release(assignment))
    shell = {"plain": PipedZMQShell.start, "rehearsed": rehearsed_shell}[shell_kind]()
    spent = []
    for cells in [notebooks["perfect"], *notebooks.values()]:  # the first is a warm-up
        began = time.process_time()
        for number, cell in enumerate(cells):
            if cell["cell_type"] == "code":
                shell.run_graded(number, "".join(cell["source"]), every_error=False, is_test=False)
        spent.append(time.process_time() - began)
        shell.reset()
    print(sum(spent[1:]) / len(notebooks), file=sys.__stdout__)


if __name__ == "__main__":
    main(*sys.argv[1:])
