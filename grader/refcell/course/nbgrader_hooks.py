"""Puts refcell's grading behind `nbgrader autograde` and Formgrader's Autograde button."""

import shutil
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter

from refcell.course.assignment import CourseAssignment
from refcell.course.batch import keep_registered, refresh_grades
from refcell.course.confinement import readable_by_students
from refcell.course.folder import Course
from refcell.course.log_file import logging_to_file
from refcell.course.tasks import tasks_for
from refcell.course.worker import Worker
from refcell.grading.submitted_files import NBGRADER_FILES
from refcell.sandbox.launcher import launcher


def expect_one_notebook(notebooks: list[str], **_: Any) -> None:
    """nbgrader matches files by name. The real one is found by its content, later."""
    folder = Path(notebooks[0]).parent
    notebooks[:] = [str(folder / f"{folder.name}.ipynb")]


class Grader(Exporter):
    """nbgrader writes what an exporter returns, so this returns the file that refcell made."""

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        course = Course.around(Path(self.config.CourseDirectory.root))
        assignment = CourseAssignment(course, resources["nbgrader"]["assignment"])
        with logging_to_file(course, assignment.name):
            made = self.make(assignment, resources["nbgrader"]["student"], Path(filename))
        return made.read_text(encoding="utf-8"), {**resources, "output_extension": made.suffix}

    def make(self, assignment: CourseAssignment, student: str, source: Path) -> Path:
        course, name = assignment.course, assignment.name
        graded = course.autograded(name, student)
        if source == graded:
            return graded  # nbgrader passes twice: from submitted/, then over its own output
        # It has copied the student's other files here, where Formgrader would serve them as pages.
        for path in graded.parent.glob("*"):
            if path.name not in NBGRADER_FILES:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        keep_registered(assignment)
        for task in tasks_for(assignment, bool(self.config.BaseConverter.get("force")), student):
            with launcher(readable_by_students(course), fork=False) as kernels:
                result = Worker(assignment, kernels).do(task)
            with assignment.open_gradebook() as book:
                book.save_result(name, student, result, assignment.outline)
                changes = [change.message for change in book.unreported_changes(name, student)]
            for note in [*changes, *result.kept]:
                self.log.warning("%s: %s", student, note)
        refresh_grades(assignment, student)
        return graded
