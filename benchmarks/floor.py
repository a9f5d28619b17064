"""Prints the CPU seconds that each submission's cells need in one warm interpreter."""

import json
import os
import sys
import time
from pathlib import Path

from refcell.course.folder import Course
from refcell.sandbox.shell import PipedZMQShell


def main(assignment: str) -> None:
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    os.environ["NBGRADER_EXECUTION"] = "autograde"
    course = Course.around(Path.cwd())
    folders = {each: course.submitted(assignment, each) for each in course.submitters(assignment)}
    notebooks = {
        student: json.loads((folder / f"{assignment}.ipynb").read_bytes())["cells"]
        for student, folder in folders.items()
    }
    os.chdir(course.release(assignment))
    shell = PipedZMQShell.start()
    spent = []
    for cells in [notebooks["perfect"], *notebooks.values()]:  # the first is a warm-up
        began = time.process_time()
        for number, cell in enumerate(cells):
            if cell["cell_type"] == "code":
                shell.run_graded(number, cell["source"], every_error=False, is_test=False)
        spent.append(time.process_time() - began)
        shell.reset()
    print(sum(spent[1:]) / len(notebooks), file=sys.__stdout__)


if __name__ == "__main__":
    main(sys.argv[1])
