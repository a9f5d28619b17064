"""One released assignment in a course: its plan, its submissions and what is stored about them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from refcell.course import saved_outline
from refcell.course.folder import Course
from refcell.course.settings import AssignmentSettings
from refcell.errors import log
from refcell.files import write_atomically
from refcell.formats import stored_format
from refcell.gradebook.marking_store import MarkingStore
from refcell.gradebook.rows import StoredSubmission
from refcell.grading.outline import Outline
from refcell.grading.result import Inputs, Result
from refcell.grading.run import RUN_FORMAT, Run
from refcell.grading.submitted_files import files_digest

if TYPE_CHECKING:
    from refcell.course.batch.grader import Grader
    from refcell.grading.plan import GradingPlan


class CourseAssignment:
    """It reads the solutions and each submission once, so make a new one for each command.

    Only `grader` and `plan` are slow, since they import the scientific libraries.
    """

    def __init__(self, course: Course, name: str) -> None:
        course.require_released(name)
        self.course, self.name = course, name
        self.settings: AssignmentSettings = course.settings.of(name)
        self._files: dict[str, str] = {}

    def __reduce__(self) -> tuple[type, tuple[Course, str]]:
        return CourseAssignment, (self.course, self.name)  # a plan's functions cannot be pickled

    @cached_property
    def grader(self) -> "Grader":
        if self.course.is_ordinary(self.name):
            from refcell.course.batch.ordinary_grader import OrdinaryGrader

            return OrdinaryGrader(self.course, self.name)
        from refcell.course.batch.declared_grader import DeclaredGrader

        return DeclaredGrader(self.course, self.plan)

    @cached_property
    def plan(self) -> "GradingPlan":
        """That of an assignment that solutions/ declares."""
        from refcell.authoring.helper_modules import helper_files
        from refcell.course.read_plan import read_plan

        sources = saved_outline.sources_digest(self.course, self.name)
        plan = read_plan(self.course, self.name)
        helpers = helper_files(plan.exercise_set)
        saved_outline.save_outline(self.course, self.name, plan.outline, sources, helpers)
        self.outline = plan.outline
        return plan

    @cached_property
    def outline(self) -> Outline:
        return saved_outline.read_outline(self.course, self.name) or self.grader.outline

    @contextmanager
    def open_gradebook(self) -> Iterator[MarkingStore]:
        """The course's gradebook, with this assignment's results in the present format."""
        with self.course.open_gradebook() as book:
            book.upgrade_results(self.name, self._upgrade_result)
            yield book

    def _upgrade_result(self, text: str) -> StoredSubmission:
        from refcell.course.upgrade.format_1 import upgrade_result

        return upgrade_result(text, self.plan)

    def submitted(self, student: str) -> Path:
        return self.course.submitted(self.name, student)

    def files_digest(self, student: str) -> str:
        if student not in self._files:
            self._files[student] = files_digest(
                self.submitted(student), self.course.settings.limits
            )
        return self._files[student]

    def is_unchanged(self, student: str, inputs: Inputs) -> bool:
        """Whether the student's notebook would be executed from these inputs today."""
        limits = self.course.settings.limits
        return inputs.are_still(self.files_digest(student), self.outline.release, limits)

    def is_current(self, student: str, result: Result) -> bool:
        """Whether a result still counts. A change of checker alone does not end it."""
        return result.outline == self.outline.digest and self.is_unchanged(student, result.inputs)

    def run_file(self, student: str) -> Path:
        return self.course.records(self.name, student) / "run.json"

    def read_run(self, student: str) -> Run | None:
        """None if it is missing or damaged. Grading then makes it again from the submission."""
        return self._read_run(self.run_file(student))

    def keep_run(self, student: str) -> None:
        """Keeps the present run, before that of another attempt takes its place."""
        if self.run_file(student).exists() and (run := self.read_run(student)):
            write_atomically(self._kept_run(student, run.inputs), run.model_dump_json())

    def kept_run(self, student: str, result: Result) -> Run | None:
        """The run of an attempt that another has displaced."""
        return self._read_run(self._kept_run(student, result.inputs))

    def _kept_run(self, student: str, inputs: Inputs) -> Path:
        return self.course.records(self.name, student) / "runs" / f"{inputs.files}.json"

    def _read_run(self, path: Path) -> Run | None:
        try:
            if stored_format(path, RUN_FORMAT) == RUN_FORMAT:
                return Run.model_validate_json(path.read_bytes())
            from refcell.course.upgrade.format_1 import upgrade_run

            return upgrade_run(path.read_bytes())
        except (FileNotFoundError, ValueError):
            log.warning("%s cannot be used.", path, exc_info=True)
            return None

    def write_run(self, student: str, run: Run) -> None:
        write_atomically(self.run_file(student), run.model_dump_json())
