"""Executes a submission: chooses its notebook, and gives the kernel its cells and files."""

from dataclasses import replace
from pathlib import Path

from refcell.authoring.homework import Role
from refcell.grading.sandbox.execute import execute
from refcell.grading.sandbox.job import MEGABYTE
from refcell.grading.sandbox.launcher import Launcher
from refcell.grading.scheme import Scheme
from refcell.grading.submission.choose import Candidate, choose_notebook
from refcell.grading.submission.intake import Unreadable, looks_like_notebook, submitted_files
from refcell.grading.submission.observe import describe_run, failed_run
from refcell.grading.submission.recognise import assigned_names
from refcell.grading.submission.repair import Placed
from refcell.grading.submission.run import Run
from refcell.learner.paper import PAPER_FILE


def run_submission(scheme: Scheme, student: str, stamp: str, launcher: Launcher) -> Run:
    folder, limits = scheme.course.submitted(scheme.name, student), scheme.course.settings.limits
    try:
        chosen, doubts = choose_notebook(scheme, folder)
    except Unreadable as cause:
        return failed_run(scheme, stamp, str(cause))
    _recover_id(chosen, student, doubts)
    parts = [part for part, each in scheme.released.questions.items() if not each.written]
    code = [_code(placed) for placed in chosen.repaired.cells] + [_check(part) for part in parts]
    execution = execute(launcher, code, _files(scheme, chosen.path), limits)
    return describe_run(scheme, stamp, chosen, execution, doubts)


def _recover_id(chosen: Candidate, student: str, doubts: list[str]) -> None:
    cells = chosen.repaired.cells
    cell = next(placed for placed in cells if placed.slot and placed.slot.role is Role.ID)
    if not cell.slot or cell.slot.name not in chosen.repaired.restored:
        return
    if sum("student_id" in assigned_names(placed.cell.source) for placed in cells) > 1:
        return  # typed into the set-up cell
    used = [record.student for saved in chosen.saved for record in saved.records]
    if not used:
        doubts.append(f"The student id was missing, so the numbers for `{student}` were used.")
    cell.cell = replace(cell.cell, source=f"student_id = {used[-1] if used else student!r}")


def _check(part: str) -> str:
    """Works even if the student has used the name `check` for something else."""
    return f'__import__("refcell").check("{part}", globals().get("{part}", ...))'


def _code(placed: Placed) -> str:
    role = placed.slot and placed.slot.role
    if role is Role.CHECK:
        return _check(placed.section)
    return placed.cell.source if placed.cell.is_code and role not in (Role.ASK, Role.READY) else ""


def _files(scheme: Scheme, notebook: Path) -> dict[str, Path]:
    """The student's own files from beside the notebook, under the assignment's data."""
    files, room = {}, scheme.course.settings.limits.file_mb * MEGABYTE
    for path in submitted_files(notebook.parent):
        name, size = path.relative_to(notebook.parent), path.stat().st_size
        ours = name.parts[0].lower() in ("datasets", "solutions", "refcell", PAPER_FILE)
        if not ours and size <= room and not looks_like_notebook(path):
            files[str(name)], room = path, room - size
    release = scheme.released.root
    given = [release / PAPER_FILE, *(release / "datasets").iterdir()]
    return files | {str(path.relative_to(release)): path for path in given}
