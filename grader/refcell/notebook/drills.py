"""Drills: short hand calculations, with fresh numbers each time.

A topic is a file in solutions/drills/, declared like a homework: its quantities are the numbers
that change, and each of its exercises is one way of putting the question.
"""

import itertools
import re
import secrets
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from refcell.answers.capture import capture
from refcell.answers.kind import NumericKind
from refcell.checking.procedure_runs import ProcedureRuns
from refcell.errors import RefcellError, unknown
from refcell.exercises.declaration import parameters
from refcell.exercises.exercise_set import ExerciseSet, read_chapter
from refcell.notebook import contents
from refcell.notebook.display import Notice, Panel, show
from refcell.notebook.guard import guarded
from refcell.notebook.practice import Practice
from refcell.notebook.released_assignment import questions_of
from refcell.silence import backstage
from refcell.wording.message import entry

DRILL = "drill"
MAX_DRAWS = 200
CANDIDATES = 5  # draws compared, for a question with a procedure

_asked: Counter[str] = Counter()
_latest: "Drill | None" = None


class Drill(Practice):
    """One exercise of a drill, on one draw of its numbers."""

    def __init__(self, exercise_set: ExerciseSet, id: str, numbers: Mapping[str, Any]) -> None:
        super().__init__(exercise_set, numbers)
        self.id = id
        self.exercise = exercise_set.exercises[id]
        self.numbers = numbers

    def panel(self) -> Panel:
        wording = questions_of(self.exercise_set)[self.id].wording(self.numbers)
        blank = " ".join(self.exercise.kind.blank().split()).replace("{ ", "{").replace(", }", "}")
        call = f'`check("{DRILL}", {blank})`'
        return Panel(f"Drill: {self.exercise.title}", f"{wording} Answer with {call}.")

    def is_telling(self) -> bool:
        """Whether these numbers tell every named mistake from the right answer and each other."""
        known = {**self.numbers, self.id: self.key.answer(self.id)}
        for mistake in self.exercise.mistakes:
            made = mistake.compute(*(known[name] for name in parameters(mistake.compute)))
            if self.checker.judge(self.id, {self.id: capture(made)}).mistake != mistake.id:
                return False
        return True

    def slips_named(self) -> int:
        """How many of the procedure's common slips are named, with the digits that are asked."""
        kind, runs = self.exercise.kind, ProcedureRuns(self.key, self.exercise)
        named = 0
        with backstage():
            for slip in runs.slips("common"):
                if (made := runs.result(slip)) and isinstance(kind, NumericKind):
                    verdict = self.checker.judge(
                        self.id, {self.id: capture(kind.rounded(made.answer))}
                    )
                    named += verdict.mistake == entry(f"slip.{slip[0]}")["mistake"]
        return named

    def _call(self, verb: str, id: str) -> str:
        return super()._call(verb, DRILL)

    def _working(self, id: str) -> str:
        given = ", ".join(f"`{n} = {self.numbers[n]!r}`" for n in parameters(self.exercise.solve))
        result = f"```text\n{self.key.describe(id)}\n```"
        return f"With {given}:\n\n{super()._working(id)}\n\nThis gives:\n\n{result}"

    def _show(self, notice: Notice | Panel, **marks: Any) -> None:
        # Only the reply to a blank is the same whatever was drawn.
        super()._show(notice, **marks, drill=marks.get("status") != "unattempted")


def drill_files(root: Path) -> dict[str, Path]:
    files = sorted((root / "solutions" / "drills").glob("[!_.]*.py"))
    return {file.stem.replace("_", "-"): file for file in files}


def pose(exercise_set: ExerciseSet, id: str, seed: str) -> Drill:
    """A draw from this seed on which every mistake can be named, and many slips can too."""
    if (assignment := exercise_set.assignment) is None:
        raise RefcellError(f"{exercise_set.path}: it needs a line `assignment = Assignment(...)`.")
    draws = (assignment.draw({}, f"{seed}|{attempt}") for attempt in range(MAX_DRAWS))
    telling = filter(Drill.is_telling, (Drill(exercise_set, id, numbers) for numbers in draws))
    if (first := next(telling, None)) is None:
        raise RefcellError(f"{exercise_set.path}: no numbers tell the mistakes of {id} apart.")
    if not first.exercise.procedure:
        return first
    return max([first, *itertools.islice(telling, CANDIDATES - 1)], key=Drill.slips_named)


def latest_drill() -> Drill:
    if _latest is None:
        raise RefcellError('There is no question yet. Ask for one first, as in `drill("odds")`.')
    return _latest


@guarded('Give one topic, in quotes: `drill("odds")`. For the list of topics, run `drill()`.')
def drill(topic: str | None = None) -> None:
    """Ask a question with fresh numbers. Answer it with `check("drill", answer)`."""
    global _latest
    root = contents.course_root()
    files = drill_files(root)
    if not files:
        raise RefcellError("This folder has no drills. They come with the course's chapters.")
    if topic is None:
        show(Notice("Drills", ", ".join(f'`drill("{name}")`' for name in files)))
        return
    name = re.sub(r"[\s_]+", "-", str(topic).strip().lower())
    if name not in files:
        raise unknown("drill", topic, files)
    exercise_set = read_chapter(root, files[name])
    in_turn = itertools.islice(itertools.cycle(exercise_set.exercises), _asked[name], None)
    _latest = pose(exercise_set, next(in_turn), secrets.token_hex(8))
    _asked[name] += 1
    show(_latest.panel(), {"refcell": {"drill": True}})
