"""Runs a procedure with chosen slips in it.

Wherever a learner might go wrong, a procedure asks `slipped("name")`. In a plain run the answer is
always no, and the run notes which slips it was asked about. It can then be run again with any of
those made. Each name is worded in wording/slip.toml.
"""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")
Slip = tuple[str, tuple[tuple[str, Any], ...]]  # its name, and the values for its message


@dataclass
class ProcedureRun:
    made: tuple[Slip, ...] = ()
    kept: dict[Hashable, Any] = field(default_factory=dict)  # shared by runs on the same inputs
    offered: dict[Slip, None] = field(default_factory=dict)  # in order; the earlier wins a tie

    def result(self, procedure: Callable[[], T]) -> T:
        token = _current.set(self)
        try:
            return procedure()
        finally:
            _current.reset(token)


_current: ContextVar[ProcedureRun | None] = ContextVar("run", default=None)


def slipped(name: str, /, **values: Hashable) -> bool:
    """True if the current run of a procedure is to make the slip called `name`. It also notes that
    the slip is possible."""
    if (run := _current.get()) is None:
        return False
    slip = name, tuple(values.items())
    run.offered[slip] = None
    return slip in run.made


def choose(right: T, slips: dict[str, T]) -> T:
    """Returns the value in `slips` for the slip that this run makes, or else `right`."""
    if run := _current.get():
        for name, value in slips.items():
            run.offered[name, ()] = None
            if (name, ()) in run.made:
                return value
    return right


def once(key: Hashable, compute: Callable[[], T]) -> T:
    """Returns `compute()`, cached under `key` across runs. No slip may affect the result."""
    if (run := _current.get()) is None:
        return compute()
    if key not in run.kept:
        run.kept[key] = compute()
    return run.kept[key]
