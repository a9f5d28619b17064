"""Puts refcell's grading and feedback behind nbgrader's own commands and Formgrader's buttons."""

import shutil
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter

from refcell.course.batch import keep_registered, refresh_grades, tasks_for
from refcell.course.confinement import readable_by_students
from refcell.course.folder import Course
from refcell.course.worker import grade_one
from refcell.errors import RefcellError
from refcell.gradebook.store import open_gradebook, save_result
from refcell.grading.intake import NBGRADER_FILES
from refcell.grading.plan import GradingPlan
from refcell.sandbox.launcher import Launcher


def expect_one_notebook(notebooks: list[str], **_: Any) -> None:
    """nbgrader matches files by name. The real one is found by its content, later."""
    folder = Path(notebooks[0]).parent
    notebooks[:] = [str(folder / f"{folder.name}.ipynb")]


class _Step(Exporter):
    """nbgrader writes what an exporter returns, so each returns the file that refcell made."""

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        course = Course.around(Path(self.config.CourseDirectory.root))
        plan = GradingPlan.read(course, resources["nbgrader"]["assignment"])
        made = self.make(plan, resources["nbgrader"]["student"], Path(filename))
        return made.read_text(encoding="utf-8"), {**resources, "output_extension": made.suffix}

    def make(self, plan: GradingPlan, student: str, source: Path) -> Path:
        raise NotImplementedError


class Grader(_Step):
    def make(self, plan: GradingPlan, student: str, source: Path) -> Path:
        course = plan.course
        graded = course.autograded(plan.name, student)
        if source == graded:
            return graded  # nbgrader passes twice: from submitted/, then over its own output
        # It has copied the student's other files here, where Formgrader would serve them as pages.
        for path in graded.parent.glob("*"):
            if path.name not in NBGRADER_FILES:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        keep_registered(plan)
        forced = bool(self.config.BaseConverter.get("force"))
        for task in tasks_for(plan, [student], forced):
            result = grade_one(plan, task, Launcher(readable_by_students(course), None))
            with open_gradebook(course) as book:
                save_result(book, plan, student, result)
        refresh_grades(plan, student)
        return graded


class Feedback(_Step):
    def make(self, plan: GradingPlan, student: str, source: Path) -> Path:
        (standing,) = refresh_grades(plan, student)
        if standing.pending or standing.status == "missing":
            raise RefcellError(f"{student} has no graded submission. {' '.join(standing.reviews)}")
        return plan.course.feedback(plan.name, student)
