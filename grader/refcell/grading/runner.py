"""Executes a submission: chooses its notebook, and gives the kernel its cells and files."""

from dataclasses import replace
from pathlib import Path

from refcell import sandbox
from refcell.grading.choose import Candidate, choose_notebook
from refcell.grading.intake import Unreadable, looks_like_notebook, submitted_files
from refcell.grading.plan import GradingPlan
from refcell.grading.recognise import assigned_names
from refcell.grading.record_run import describe_run, failed_run
from refcell.grading.repair import Placed
from refcell.grading.run import Run
from refcell.notebook.released_assignment import ASSIGNMENT_FILE
from refcell.notebook.template import ID_CELL, Role
from refcell.sandbox.execute import execute
from refcell.sandbox.job import MEGABYTE
from refcell.sandbox.launcher import Launcher

_COLAB = {"google/colab.py": Path(sandbox.__file__).with_name("colab.py")}
_VARIABLES = '__import__("IPython").get_ipython().user_ns'  # whatever names the student has reused


def run_submission(plan: GradingPlan, student: str, stamp: str, launcher: Launcher) -> Run:
    folder, limits = plan.course.submitted(plan.name, student), plan.course.settings.limits
    try:
        chosen = choose_notebook(plan, folder)
    except Unreadable as cause:
        return failed_run(plan, stamp, str(cause))
    spare_id = _recover_id(chosen, student)
    parts = [part for part, each in plan.released.questions.items() if not each.written]
    code = [*(_code(placed, spare_id) for placed in chosen.repaired.cells), *map(_check, parts)]
    execution = execute(launcher, code, _files(plan, chosen.path), limits)
    return describe_run(plan, stamp, chosen, execution)


def _recover_id(chosen: Candidate, student: str) -> str:
    """Fills in an id that is gone. Returns the one to use if the student's own cell fails."""
    cells = chosen.repaired.cells
    cell = next(placed for placed in cells if placed.slot and placed.slot.role is Role.ID)
    used = [record.student for saved in chosen.saved for record in saved.records]
    spare = used[-1] if used else student
    elsewhere = sum("student_id" in assigned_names(placed.cell.source) for placed in cells) > 1
    deleted = ID_CELL in chosen.repaired.restored
    if cell.untouched and not elsewhere and (deleted or used and spare):
        cell.cell = replace(cell.cell, source=f"student_id = {spare!r}")
        if used:
            chosen.repaired.repairs.append("The student id was taken from the saved outputs.")
        else:
            chosen.doubts.append(f"The student id was missing, so `{student}` was used.")
    return spare


def _check(part: str) -> str:
    return f'__import__("refcell").check("{part}", {_VARIABLES}.get("{part}", ...))'


def _code(placed: Placed, spare_id: str) -> str:
    role = placed.slot and placed.slot.role
    if role is Role.CHECK:
        return _check(placed.section)
    if role is Role.SETUP:
        return f'{_VARIABLES}.setdefault("student_id", {spare_id!r})\n{placed.cell.source}'
    return placed.cell.source if placed.cell.is_code and role not in (Role.ASK, Role.READY) else ""


def _files(plan: GradingPlan, notebook: Path) -> dict[str, Path]:
    """The student's own files from beside the notebook, under the assignment's data."""
    files, room = {}, plan.course.settings.limits.file_mb * MEGABYTE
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
