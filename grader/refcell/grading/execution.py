"""Executes a submission: chooses its notebook, and gives the kernel its cells and files."""

from dataclasses import replace
from pathlib import Path

from refcell import sandbox
from refcell.grading.choose import Candidate, choose_notebook
from refcell.grading.plan import GradingPlan
from refcell.grading.recognise import assigned_names
from refcell.grading.record_run import failed_run, record_run
from refcell.grading.repair import Placed
from refcell.grading.result import Inputs
from refcell.grading.run import Run
from refcell.grading.saved_notebook import Unreadable, looks_like_notebook
from refcell.grading.submitted_files import submitted_files
from refcell.notebook.released_assignment import ASSIGNMENT_FILE
from refcell.notebook.template import ID_CELL, Role
from refcell.sandbox.execute import execute
from refcell.sandbox.job import MEGABYTE
from refcell.sandbox.launcher import Launcher
from refcell.wording.message import message

_COLAB = {"google/colab.py": Path(sandbox.__file__).with_name("colab.py")}
_VARIABLES = '__import__("IPython").get_ipython().user_ns'  # whatever names the student has reused


def run_submission(
    plan: GradingPlan, folder: Path, student: str, inputs: Inputs, kernels: Launcher
) -> Run:
    """`student` is the id to use if the notebook has lost its own."""
    try:
        chosen = choose_notebook(plan, folder)
    except Unreadable as unreadable:
        return failed_run(plan, inputs, unreadable.failures)
    spare_id = _recover_id(chosen, student)
    parts = [part for part, each in plan.released.questions.items() if not each.written]
    code = [*(_code(placed, spare_id) for placed in chosen.repaired.cells), *map(_check, parts)]
    execution = execute(kernels, code, _files(plan, chosen.path), plan.limits)
    return record_run(plan, inputs, chosen, execution)


def _recover_id(chosen: Candidate, student: str) -> str:
    """Fills in an id that is gone. Returns the one to use if the student's own cell fails."""
    cells = chosen.repaired.cells
    cell = next(placed for placed in cells if placed.template and placed.template.role is Role.ID)
    used = [record.student for saved in chosen.saved for record in saved.records]
    spare = used[-1] if used else student
    elsewhere = sum("student_id" in assigned_names(placed.cell.source) for placed in cells) > 1
    deleted = ID_CELL in chosen.repaired.restored
    if cell.untouched and not elsewhere and (deleted or used and spare):
        cell.cell = replace(cell.cell, source=f"student_id = {spare!r}")
        if used:
            chosen.repaired.repairs.append(message("repair.id-from-outputs"))
        else:
            chosen.doubts.append(message("review.id-missing", student=student))
    return spare


def _check(part: str) -> str:
    return f'__import__("refcell").check("{part}", {_VARIABLES}.get("{part}", ...))'


def _code(placed: Placed, spare_id: str) -> str:
    """What the kernel runs for a cell. It is empty for one that has nothing to run."""
    role = placed.template and placed.template.role
    if role is Role.CHECK:
        return _check(placed.section)
    if role is Role.SETUP:
        return f'{_VARIABLES}.setdefault("student_id", {spare_id!r})\n{placed.cell.source}'
    return placed.cell.source if placed.cell.is_code and role not in (Role.ASK, Role.READY) else ""


def _files(plan: GradingPlan, notebook: Path) -> dict[str, Path]:
    """The kernel's files: the assignment's data, and the student's own from beside the notebook."""
    files, room = {}, plan.limits.file_mb * MEGABYTE
    for path in submitted_files(notebook.parent):
        name, size = path.relative_to(notebook.parent), path.stat().st_size
        ours = name.parts[0].lower() in (
            "datasets",
            "solutions",
            "refcell",
            "google",
            ASSIGNMENT_FILE,
        )
        if not ours and size <= room and not looks_like_notebook(path):
            files[str(name)], room = path, room - size
    release = plan.released.root
    given = [release / ASSIGNMENT_FILE, *(release / "datasets").iterdir()]
    return files | _COLAB | {str(path.relative_to(release)): path for path in given}
