"""Defines Run, the stored record of executing a submission.

It holds enough to judge the answers again without executing the notebook.
"""

from typing import Literal

from pydantic import BaseModel

from refcell.answers.verdict import Verdict
from refcell.grading.result import Inputs
from refcell.wording.message import Message

RUN_FORMAT = 2


class ShownCell(BaseModel):
    """Holds a cell as markers and students see it. Its HTML has been sanitised."""

    # The release's name for it, or empty for a cell of the student's own. Every cell under a
    # `Code` part, apart from its question, has the part's name.
    template: str = ""
    is_code: bool
    source: str
    html: str
    outputs: list[str] = []
    notebook: str = ""  # in an ordinary assignment, the name of its notebook
    parts: list[str] = []  # the parts that it bears on, since several tests may share a cell


class Answer(BaseModel):
    """Holds a student's answer to one part. `evidence` describes the answer's value, in JSON."""

    evidence: str | None = None
    final: str | None = None  # at the end of the notebook, where that differs
    saved: str | None = None  # in the outputs as submitted, where that differs
    fresh: str | None = None  # from the fresh run, where the saved answer counts in its place
    work: str = ""  # a digest of all that may be the answer; empty if there is nothing
    unwritten: bool = False  # it is a written part, with no text or picture under it
    absent: bool = False  # neither its question nor its answer cell was in the notebook
    problem: Message | None = None  # the error of the first cell under it that failed
    doubts: list[Message] = []  # errors that become reasons for review if this part loses points
    verdict: Verdict | None = None  # in an ordinary assignment, whose tests run in the kernel
    reviews: list[Message] = []  # the reasons for a person to look at that verdict
    told: Message | None = None  # for a test with hidden lines, all that its student may be told


class LoosePiece(BaseModel):
    """Holds text or a file that may be a written answer, though not under its question."""

    kind: Literal["text", "comments", "printed", "file"]
    part: str = ""  # the part that it sits under
    name: str = ""  # a file's
    html: str  # sanitised; empty for a file that cannot be shown


class Run(BaseModel):
    format: int = RUN_FORMAT
    inputs: Inputs
    failures: list[Message] = []  # why there was no notebook to execute
    student: str = ""  # the id that the notebook drew its numbers for
    former_ids: list[str] = []  # the others under which its outputs show answers were checked
    quantities: dict[str, int | float | str] = {}
    worked_from: str = ""  # the id of the release that the notebook came from, if known
    # By part, the question that the student saw, or each version that they may have seen.
    asked: dict[str, list[str]] = {}
    cells: list[ShownCell] = []
    answers: dict[str, Answer] = {}
    loose: list[LoosePiece] = []  # other files, and with a part unwritten, the notebook's text
    repairs: list[Message] = []
    reviews: list[Message] = []
    doubts: list[Message] = []  # these become reasons for review only if points were lost
    by_nbgrader: bool = False  # it was read from what `nbgrader autograde` wrote
