"""What the commands print. Names and messages come from users, so none is read as markup."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from refcell.course.batch import Graded
    from refcell.course.collecting.collect import Collected
    from refcell.course.collecting.roster import Enrolled
    from refcell.course.folder import Course
    from refcell.course.grades import StudentGrade
    from refcell.reports import status as progress_of
    from refcell.reports.export import Exported
    from refcell.reports.handback import Returned

MOST_ROWS = 40
console = Console()


def _text(message: str) -> Text:
    """`Spans` are bold, and control characters cannot reach the terminal."""
    text = Text("".join(letter if letter.isprintable() else " " for letter in message))
    text.highlight_regex("`[^`]+`", "bold")
    return text


def say(*messages: str) -> None:
    for message in messages:
        console.print(_text(message), soft_wrap=True)


def short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def cd(folder: Path) -> str:
    return f"cd {shlex.quote(str(short(folder)))}"


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    # No refresh thread, since grading forks.
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, auto_refresh=False) as bar:
        task = bar.add_task(label, visible=False)
        yield lambda done, total: bar.update(
            task, completed=done, total=total, visible=True, refresh=True
        )


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], numbers: range) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for index, heading in enumerate(headings):
        table.add_column(
            heading,
            justify="right" if index in numbers else "left",
            overflow="fold",
            no_wrap=index < len(headings) - 1,  # ids are there to be copied
        )
    for row in rows:
        table.add_row(*map(_text, row))
    console.print(table)


def grade_table(standings: Sequence[StudentGrade]) -> None:
    def out_of(score: float | None, most: float) -> str:
        return "" if score is None else f"{round(score, 2):g} / {most:g}"

    rows = []
    for each in standings[:MOST_ROWS]:
        verdicts = [mark.verdict for mark in each.marks.values() if mark.verdict]
        mistakes = dict.fromkeys(verdict.mistake for verdict in verdicts if verdict.mistake)
        total = "to mark" if each.unmarked else out_of(each.score, each.max_score)
        auto = out_of(each.auto_score, each.auto_max)
        named = ", ".join(mistakes).replace("-", " ")
        rows.append([each.student_id, each.status, auto, total, named])
    _table(["Student", "Status", "Automatic", "Total", "Named mistakes"], rows, range(2, 4))
    if len(standings) > MOST_ROWS:
        say(f"... and {len(standings) - MOST_ROWS} more. `refcell export` writes them all.")


def settled(standings: Sequence[StudentGrade]) -> None:
    grade_table(standings)
    for each in standings:
        penalty = [f"The penalty is {each.late_penalty:g} points."] if each.late_penalty else []
        if notes := [*each.reviews, *each.remarks, *penalty]:
            say(f"{each.student_id}: {' '.join(notes)}")


def _needing_a_person(standings: Sequence[StudentGrade]) -> None:
    waiting = [each for each in standings if each.reviews and not each.pending]
    say(*(f"  {each.student_id}: {' '.join(each.reviews)}" for each in waiting[:MOST_ROWS]))
    if len(waiting) > MOST_ROWS:
        say(f"  ... and {len(waiting) - MOST_ROWS} more, which the class report lists.")


def graded(course: Course, assignment: str, done: Graded) -> None:
    if not course.submitters(assignment):
        say(f"There are no submissions of {assignment} yet.")
        return
    grade_table(done.standings)
    say(f"Notebooks executed: {done.executed}. Judged again from stored evidence: {done.rescored}.")
    if any(each.reviews for each in done.standings):
        say("These need a person:")
        _needing_a_person(done.standings)
    say(f"Feedback: `{short(course.feedback(assignment, 'STUDENT'))}`")


def status(released: Sequence[progress_of.Progress], declared: Sequence[str]) -> None:
    from refcell.reports.status import STAGES

    if released:
        rows = [
            [each.assignment, *(str(each.counts[name]) for name in STAGES)] for each in released
        ]
        _table(["Assignment", *map(str.capitalize, STAGES)], rows, range(1, len(STAGES) + 1))
    for each in released:
        say(f"{each.assignment}. Next: {each.next_step}")
        _needing_a_person(each.standings)
    if waiting := [name for name in declared if name not in {each.assignment for each in released}]:
        say(f"Not released: {', '.join(waiting)}. To set one: `refcell release NAME`")


def _listed(label: str, names: Sequence[str]) -> None:
    if names:
        more = f", and {len(names) - MOST_ROWS} more" if len(names) > MOST_ROWS else ""
        say(f"{label} ({len(names)}): {', '.join(names[:MOST_ROWS])}{more}")


def released(course: Course, assignment: str, archive: Path) -> None:
    from refcell.grading.plan import GradingPlan

    paper = GradingPlan.read(course, assignment).released
    rows = [
        [str(number), part, f"{question.points:g}", question.title]
        for number, (part, question) in enumerate(paper.questions.items(), 1)
    ]
    _table(["Part", "Name", "Points", "Title"], rows, range(0, 3, 2))
    say(f"Post `{short(archive)}` on your LMS. {assignment} is also in nbgrader's exchange.")
    if paper.open_checks:
        say("Its checks are open, so the students' copy holds its solutions.")


def enrolled(done: Enrolled) -> None:
    say(f"Students added: {len(done.added)}. Already known: {len(done.known)}.", *done.notes)


def collected(assignment: str, done: Collected) -> None:
    source = {"exchange": "the exchange", "plain": "the files"}.get(
        done.system, done.system.title()
    )
    say(f"From {source}: {len(done.new)} new, {len(done.unchanged)} unchanged.")
    _listed("Resubmitted, with the earlier work kept in replaced/", done.replaced)
    _listed("Older than what is here, so left out", done.older)
    say(*(f"Not placed: {each.file}: {each.reason}" for each in done.unplaced), *done.notes)
    if done.new or done.replaced:
        say(f"Next: `refcell grade {assignment}`")
    elif done.system == "exchange" and not done.unchanged:
        say(f"For work from an LMS, name the download: `refcell collect {assignment} FILE.zip`")


def exported(done: Exported) -> None:
    into = f", in the {done.system.title()} column {done.column!r}" if done.system else ""
    say(f"Wrote `{short(done.path)}`{into}. Finished grades: {len(done.filled)}.")
    _listed("Unfinished, so left blank", done.unfinished)
    _listed("No submission, so left blank", done.missing)
    _listed("Not in the LMS's gradebook", done.not_in_gradebook)
    _listed("In the LMS's gradebook, but not known here", done.not_in_course)
    say(*done.notes)


def returned(done: Returned) -> None:
    if done.sent:
        say(f"Sent through the exchange: {len(done.sent)}.")
    if done.archive:
        say(f"Feedback pages in `{short(done.archive)}`: {len(done.zipped)}.")
    if not done.sent and not done.archive:
        say("No feedback is ready to return. `refcell status` says what is left.")
    for reason in dict.fromkeys(done.held.values()):
        _listed("Held back", [name for name, why in done.held.items() if why == reason])
        say(f"  {reason}")
    say(*done.notes)
