"""Runs the author's solutions without showing their output or plots in a learner's notebook."""

import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np


@contextmanager
def backstage() -> Iterator[None]:
    with silenced(), _figures_closed(), _with_patsy():
        yield


@contextmanager
def _with_patsy() -> Iterator[None]:
    """Temporarily makes statsmodels use patsy, which the solutions are written for."""
    options: Any = getattr(sys.modules.get("statsmodels.formula"), "options", None)
    chosen = options.formula_engine if options else "patsy"
    if chosen != "patsy":
        options.formula_engine = "patsy"
    try:
        yield
    finally:
        if chosen != "patsy":
            options.formula_engine = chosen


@contextmanager
def silenced() -> Iterator[None]:
    """Suppresses warnings and printed output inside the block."""
    # Recorded as well as ignored, because statsmodels turns its warnings on as it is imported.
    with warnings.catch_warnings(record=True), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        with redirect_stdout(io.StringIO()):
            yield


@contextmanager
def _figures_closed() -> Iterator[None]:
    """Closes, unseen, any figures opened inside the block, and leaves the others alone."""
    before = set(plt.get_fignums()) if (plt := sys.modules.get("matplotlib.pyplot")) else set()
    interactive = plt is not None and plt.isinteractive()
    if plt and interactive:
        plt.interactive(False)
    # `show` would wait for a window to be closed, or put the key's figure in the notebook.
    if show := getattr(plt, "show", None):
        vars(plt)["show"] = lambda *_, **__: None
    try:
        yield
    finally:
        if show:
            vars(plt)["show"] = show
        if plt := sys.modules.get("matplotlib.pyplot"):
            for number in set(plt.get_fignums()) - before:
                plt.close(number)
            if interactive:
                plt.interactive(True)
