"""Runs a chapter's own code cells, so that tests can hold what it computes against R."""

import contextlib
import functools
import io
from pathlib import Path
from unittest import mock

import jupytext
import matplotlib.pyplot as plt

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


@functools.cache
def chapter_values(stem):
    """The variables left by the cells of `notebooks/sources/<stem>.md`. Do not change them."""
    source = NOTEBOOKS / "sources" / f"{stem}.md"
    values = {"__name__": "__main__"}
    plt.switch_backend("agg")
    with (
        contextlib.chdir(NOTEBOOKS),
        contextlib.redirect_stdout(io.StringIO()),
        plt.rc_context(),
        # Rendering is most of a figure's cost, and nobody is looking.
        mock.patch.object(plt, "show", lambda: plt.close("all")),
    ):
        for number, cell in enumerate(jupytext.read(source).cells, start=1):
            if cell.cell_type == "code":
                exec(compile(cell.source, f"<{stem}, cell {number}>", "exec"), values)
    return values
