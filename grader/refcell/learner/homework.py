"""A homework notebook's calls: `begin`, `ask` and `ready`, and the session behind its checks."""

import os
import sys
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from refcell.core.catalog import read_assignment
from refcell.core.content import nearest_content
from refcell.core.draw import plain_id
from refcell.core.errors import RefcellError, unknown
from refcell.core.evidence import capture
from refcell.core.judge import screen
from refcell.core.verdict import Status, Verdict
from refcell.learner import verbs
from refcell.learner.display import Notice, Panel, show, verdict_notice
from refcell.learner.paper import PAPER_FILE, Paper
from refcell.learner.record import RECORD_KEY, Record
from refcell.learner.rerun import compare_with_saved

if TYPE_CHECKING:
    from refcell.learner.study import Study

LONGEST_ID = 100
_RECORDED = Notice("Recorded", "It is the right kind of answer. It is marked after you submit.")
_CLOSED = Notice("Not in graded work", "Your feedback will say what went wrong, if anything did.")


def _nbgrader_is(doing: str) -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == doing


class Homework:
    def __init__(self, paper: Paper, student_id: object) -> None:
        self.paper = paper
        self.student = plain_id(student_id)
        if len(self.student) > LONGEST_ID:
            raise RefcellError(f"A student id has at most {LONGEST_ID} characters.")
        self.answers: dict[str, Any] = {}
        self.study: Study | None = None
        if paper.open_checks and not _nbgrader_is("autograde"):
            from refcell.learner import study

            unit = read_assignment(paper.root, paper.name)
            self.study = study.Study(unit, paper.draw(student_id))

    def check(self, part: str, answer: object) -> None:
        if part not in self.paper.questions:
            raise unknown("part", part, self.paper.questions)
        evidence = self.answers[part] = capture(answer)
        verdict = self.study.verdict(part, evidence) if self.study else self.flaw(part)
        record = Record(part, self.student, self.paper.draw_digest, evidence)
        show(verdict_notice(verdict) if verdict else _RECORDED, {RECORD_KEY: record.encode()})

    def flaw(self, part: str) -> Verdict | None:
        """What is wrong with an answer, as far as can be told without the solutions."""
        if _nbgrader_is("autograde"):
            return None  # nobody reads it
        return screen(self.paper.questions[part].kind, self.answers.get(part, capture(...)))

    def hint(self, part: str) -> None:
        self.study.hint(part) if self.study else show(_CLOSED)

    def solution(self, part: str) -> None:
        self.study.solution(part) if self.study else show(_CLOSED)

    def progress(self, *_: object) -> None:
        self.study.progress() if self.study else show(self.summary())

    def summary(self) -> Notice:
        lines = [] if self.student or not self.paper.personal else ["Your student id is empty."]
        for number, question in enumerate(self.paper.questions.values(), 1):
            if not question.written and (flaw := self.flaw(question.id)):
                blank = flaw.status is Status.UNATTEMPTED
                problem = "no answer is recorded." if blank else flaw.message
                lines.append(f"Part {number}, `{question.id}`: {problem}")
        if lines:
            return Notice("Still to do", "\n" + "\n".join(lines), "partly")
        return Notice(
            "Answered", "Every part with a check has an answer of the right kind.", "right"
        )


_current: Homework | None = None


def begin(assignment: str, student_id: object) -> SimpleNamespace:
    """Starts an assignment, and returns the student's own rows and quantities."""
    global _current
    root = nearest_content()
    released = (root / PAPER_FILE).is_file()
    paper = Paper.read(root) if released else Paper.of(read_assignment(root, assignment))
    if paper.name != assignment:
        raise RefcellError(f"This folder holds {paper.name}. Keep {assignment} in its own folder.")
    _current = Homework(paper, student_id)
    verbs.use(_current)
    if paper.personal and not _current.student:
        message = "Type it in the cell above, then run that cell and this one again."
        show(Notice("Your student id is empty", message, "problem"))
    elif paper.personal:
        show(Notice("Ready", f"These are the rows and numbers for `{_current.student}`."))
    if _nbgrader_is("validate"):
        _name_blank_cells(paper)
    return SimpleNamespace(**paper.draw(student_id))


def ask(part: str) -> None:
    """Shows a question with the student's own numbers in it."""
    homework = _begun()
    if part not in homework.paper.questions:
        raise unknown("part", part, homework.paper.questions)
    if not _nbgrader_is("autograde"):
        wording = homework.paper.questions[part].wording(
            homework.paper.quantities(homework.student)
        )
        show(Panel("Your question", wording))


def ready() -> None:
    """Says which parts are unanswered, and whether the saved notebook gives the same answers."""
    if _nbgrader_is("autograde"):
        return
    homework = _begun()
    summary = homework.summary()
    if not _nbgrader_is("validate"):
        show(summary)
        for notice in compare_with_saved(homework.paper, homework.student, homework.answers):
            show(notice)
    elif summary.tone != "right":
        print(summary.text(), file=sys.stderr)  # which is what Validate reports


def _begun() -> Homework:
    if _current is None:
        raise RefcellError("Run the set-up cell at the top of the notebook first.")
    return _current


def _name_blank_cells(paper: Paper) -> None:
    """Validate would call an untouched answer cell "partial credit", unless it says otherwise."""
    blanks = {f"{part} = {each.kind.blank()}": part for part, each in paper.questions.items()}

    def complain(result: Any) -> None:
        if part := blanks.get(result.info.raw_cell.strip()):
            print(f"You have not answered {part}.", file=sys.stderr)

    sys.modules["IPython"].get_ipython().events.register("post_run_cell", complain)
