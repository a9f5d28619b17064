"""How an exercise is declared: one decorated function whose body is the reference solution."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from refcell.answers.kind import Kind


def parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    """What a function asks for by name: data sets, personal quantities, other answers."""
    return function.__code__.co_varnames[: function.__code__.co_argcount]


@dataclass(frozen=True)
class Mistake:
    """A wrong answer worth naming. `compute` may also ask for its exercise's right answer.

    The message is shown when the mistake explains the whole answer. If it speaks only of some of
    the answer's values, name them in `about`, and it is shown whatever the others are.
    """

    id: str
    message: str
    compute: Callable[..., Any]
    about: Sequence[str] = ()
    reread: str = ""  # if not the exercise's own section


@dataclass(frozen=True)
class Either:
    """Another right answer, such as a valid method that gives a different number."""

    compute: Callable[..., Any]


@dataclass(frozen=True)
class Exercise:
    id: str
    kind: Kind
    title: str
    prompt: str
    solve: Callable[..., Any]
    hints: tuple[str, ...]
    why: str
    mistakes: tuple[Mistake, ...]
    also: tuple[Either, ...]
    rule: Callable[..., str | None] | None
    points: float
    rubric: tuple[str, ...]
    reread: str
    procedure: Callable[..., Any] | None

    def line_of(self, function: Callable[..., Any]) -> int:
        """Where one of its functions starts, or the exercise does if that is in another file."""
        code, own = function.__code__, self.solve.__code__
        return (code if code.co_filename == own.co_filename else own).co_firstlineno

    @property
    def functions(self) -> list[Callable[..., Any]]:
        """The solution, then every other function that the declaration holds."""
        others = [one.compute for one in self.also] + [one.compute for one in self.mistakes]
        return [self.solve, *others, *filter(None, [self.rule, self.procedure])]

    @property
    def asks_for(self) -> list[str]:
        """The data sets, quantities and earlier exercises that any of its functions takes."""
        names = (name for function in self.functions for name in parameters(function))
        return [name for name in dict.fromkeys(names) if name != self.id]


def exercise(
    kind: Kind,
    title: str,
    *,
    hints: Sequence[str] = (),
    why: str = "",
    mistakes: Sequence[Mistake] = (),
    also: Sequence[Either] = (),
    rule: Callable[..., str | None] | None = None,
    points: float = 1,
    rubric: Sequence[str] = (),
    reread: str = "",
    procedure: Callable[..., Any] | None = None,
) -> Callable[[Callable[..., Any]], Exercise]:
    """Declare an exercise. The function's name is its id and its docstring is the prompt.

    `rule` is for questions that leave the choice to the learner. It gets their answer under
    the exercise's own name, and returns what is wrong with it, or None to accept it.
    `procedure` restates the solution with `refcell.procedures`, whose slips are then all named.
    """

    def declare(solve: Callable[..., Any]) -> Exercise:
        return Exercise(
            id=solve.__name__,
            kind=kind,
            title=title,
            prompt=inspect.cleandoc(solve.__doc__ or ""),
            solve=solve,
            hints=tuple(hints),
            why=why,
            mistakes=tuple(mistakes),
            also=tuple(also),
            rule=rule,
            points=points,
            rubric=tuple(rubric),
            reread=reread,
            procedure=procedure,
        )

    return declare
