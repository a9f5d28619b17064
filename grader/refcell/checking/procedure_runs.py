"""Runs an exercise's `procedure`, a version of its solution that can make mistakes on request.

It is run correctly, with the shortcuts of work by hand, and with each mistake (called a slip).
"""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import combinations
from typing import Any

from refcell.answers.verdict import Malformed
from refcell.checking.key import Key, WorkedAnswer
from refcell.errors import RefcellError, log
from refcell.exercises.declaration import Exercise, parameters
from refcell.procedures.slips import ProcedureRun, Slip
from refcell.wording.message import entry


class ProcedureRuns:
    def __init__(self, key: Key, each: Exercise) -> None:
        assert each.procedure
        self.key, self.each, self.procedure = key, each, each.procedure
        self._kept: dict[Any, Any] = {}
        self._made: dict[tuple[Slip, ...], tuple[WorkedAnswer | None, list[Slip]]] = {}

    @cached_property
    def inputs(self) -> dict[str, Any]:
        return {name: self.key.value(name) for name in parameters(self.procedure)}

    def result(self, *slips: Slip) -> WorkedAnswer | None:
        """Returns the exercise's answer when worked with these mistakes, or None if that fails."""
        return self._cached(slips)[0]

    def result_with(self, name: str, value: Any) -> WorkedAnswer | None:
        """Returns the procedure's answer when its input `name` is replaced by `value`."""
        return self._run(ProcedureRun((), self._kept), {name: value})

    def slips(self, flag: str = "mistake") -> list[Slip]:
        """Lists the learner mistakes and shortcuts that this exercise's calculation can simulate.

        Only those whose entry in wording/slip.toml sets `flag`, such as "common", are listed.
        """
        return [slip for slip in self._cached(())[1] if entry(f"slip.{slip[0]}").get(flag)]

    def honest(self) -> Iterator[WorkedAnswer]:
        """Yields the answers from acceptable shortcuts, such as copying from `summary()`."""
        shortcuts = self.slips("honest")
        ways = [*zip(shortcuts), *combinations(shortcuts, 2)]
        return filter(None, (self.result(*way) for way in ways))

    def _cached(self, slips: tuple[Slip, ...]) -> tuple[WorkedAnswer | None, list[Slip]]:
        if slips not in self._made:
            run = ProcedureRun(slips, self._kept)
            result = self._run(run, {})
            # One slip can take the work down a path on which the other has no place.
            made = all(slip in run.offered for slip in slips)
            self._made[slips] = result if made else None, list(run.offered)
        return self._made[slips]

    def _run(self, run: ProcedureRun, replaced: dict[str, Any]) -> WorkedAnswer | None:
        try:
            answer = run.result(partial(self.procedure, **self.inputs | replaced))
            return WorkedAnswer(answer, self.each.kind.expect(answer))
        except (ArithmeticError, LookupError, ValueError, Malformed, RefcellError):
            log.debug("The procedure of %s has no result", self.each.id, exc_info=True)
            return None


def agrees_with_solution(runs: ProcedureRuns) -> bool:
    """True if an exercise's `procedure`, run with no simulated mistakes, gives the same answer as
    the exercise's solution. Otherwise a warning is logged.
    """
    plain, each = runs.result(), runs.each
    if plain and each.kind.matches(plain.reading, runs.key.reference(each.id).reading):
        return True
    log.warning("The procedure of %s does not give its solution's answer", each.id)
    return False
