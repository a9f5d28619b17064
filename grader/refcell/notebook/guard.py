"""Keeps tracebacks out of a learner's notebook."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec

from refcell.errors import RefcellError
from refcell.notebook.display import Notice, show

P = ParamSpec("P")
TROUBLE = {"refcell": {"status": "fault"}}  # lets a chapter's build notice what was shown


def guarded(usage: str) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Makes a function show a short message in the notebook instead of raising an error.

    `usage` is the message to show if the function is called with the wrong arguments.
    """

    def guard(verb: Callable[P, None]) -> Callable[P, None]:
        signature = inspect.signature(verb)

        @functools.wraps(verb)
        def call(*args: Any, **kwargs: Any) -> None:
            try:
                signature.bind(*args, **kwargs)
            except TypeError:
                show(Notice("Not quite the right call", usage, "problem"), TROUBLE)
                return
            try:
                verb(*args, **kwargs)
            except RefcellError as error:
                show(Notice("Cannot do that", str(error), "problem"), TROUBLE)
            except Exception as error:
                cause = f"This is no fault of yours. {type(error).__name__}: {error}"
                show(Notice("The checker failed", cause, "problem"), TROUBLE)

        return call

    return guard
