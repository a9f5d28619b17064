"""The steps of grading that depend on the sort of assignment. All else works on what they give."""

from collections.abc import Mapping, Sequence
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
    """declared_grader.py is for an assignment in solutions/, and ordinary_grader.py for one that
    is written as nbgrader's notebooks."""

    @property
    def outline(self) -> Outline: ...

    def register(self) -> None:
        """Gives the gradebook the outline's parts and points."""

    def grade(
        self, folder: Path, kernels: Launcher, student: str, earlier: Result | None, files: str
    ) -> tuple[Run, Result]:
        """Executes and judges the submission in `folder`, whose digest is `files`."""

    def failed_run(self, inputs: Inputs, failures: list[Message]) -> Run:
        """The run of a submission with no usable notebook."""

    def judge(self, run: Run, earlier: Result | None, same_run: bool = False) -> Result:
        """Judges a run with no kernel. `same_run` says that `earlier` came of this very run."""

    def plug_in_penalty(self, student: str, result: Result, seconds: float) -> PlugInPenalty | None:
        """What nbgrader's plug-in for late work takes off, if that has a say."""

    def feedback_page(self, grade: StudentGrade, result: Result, run: Run | None) -> str:
        """The page's HTML, after the doctype. With no `run`, it leaves out the notebook."""

    def formgrader_files(
        self, student: str, run: Run, result: Result, notes: MarkingNotes, doubts: Sequence[Message]
    ) -> Mapping[str, str | bytes]:
        """By name, the files to write in the student's folder under autograded/."""
