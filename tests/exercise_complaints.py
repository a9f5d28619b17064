"""Checks an exercise of the bundled course more closely than `refcell try` does."""

from collections.abc import Iterator

from refcell.answers.kinds import Written
from refcell.authoring.exercise_checks import as_a_cell, close_checks, judge, quick_checks
from refcell.checking.key import Key
from refcell.exercises.declaration import Exercise, parameters
from refcell.exercises.solution_code import worked_mistake
from refcell.silence import backstage
from refcell.wording.message import Message, message


def complaints(key: Key, name: str) -> list[Message]:
    """Runs every check on one of a chapter's exercises, and lists the problems. Raises if its
    solution fails."""
    each = key.exercise(name)
    key.describe(name)
    with backstage():
        found = [] if each.hints or isinstance(each.kind, Written) else [message("trial.no-hint")]
        return [*found, *quick_checks(key, each), *close_checks(key, each)]


def mistakes_as_cells(key: Key, each: Exercise) -> Iterator[Message]:
    """Yields a complaint for each declared mistake that fails or goes unrecognised when run as a
    student's cell.

    The simulated class runs mistakes in that way.
    """
    for mistake in each.mistakes:
        functions = [mistake.compute]
        if each.id in parameters(mistake.compute):
            functions.append(each.solve)
        code = worked_mistake(key.exercise_set, each.id, mistake)
        evidence = yield from as_a_cell(key, each, code, functions)
        if evidence and mistake.id not in (verdict := judge(key, each, evidence)).mistakes:
            yield message("trial.mistake-not-named", name=mistake.id, said=verdict.message)
