"""Defines the steps of grading that differ between refcell's and nbgrader's assignments."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from refcell.feedback.marking_notes import MarkingNotes
from refcell.gradebook.student_grade import StudentGrade
from refcell.grading.outline import Outline
from refcell.grading.result import Inputs, PlugInPenalty, Result
from refcell.grading.run import Run
from refcell.sandbox.launcher import Launcher
from refcell.wording.message import Message


class Grader(Protocol):
    """Grades one assignment. DeclaredGrader and OrdinaryGrader implement this protocol."""

    @property
    def outline(self) -> Outline: ...

    def register(self) -> None:
        """Records the assignment's parts and points in the gradebook."""

    def grade(
        self, folder: Path, kernels: Launcher, student: str, earlier: Result | None, files: str
    ) -> tuple[Run, Result]:
        """Executes and judges the submission in `folder`. `files` is the hash of its files, and
        `earlier` is the student's previous result, if any.
        """

    def failed_run(self, inputs: Inputs, failures: list[Message]) -> Run:
        """Builds a stand-in record of execution for a submission with no usable notebook."""

    def judge(self, run: Run, earlier: Result | None, same_run: bool = False) -> Result:
        """Scores the answers that were recorded in `run`, without executing the notebook again.

        `earlier` is the student's previous result. `same_run` is true if `earlier` was scored from
        this same execution.
        """

    def plug_in_penalty(self, student: str, result: Result, seconds: float) -> PlugInPenalty | None:
        """Returns the penalty from nbgrader's late plug-in, or None if no plug-in applies."""

    def feedback_page(self, grade: StudentGrade, result: Result, run: Run | None) -> str:
        """Returns a student's feedback as HTML. With no `run`, it leaves out the notebook."""

    def formgrader_files(
        self, student: str, run: Run, result: Result, notes: MarkingNotes
    ) -> Mapping[str, str | bytes]:
        """Returns the files to write in the student's folder under autograded/, by name."""
