"""Rebuilds a learner's table as a data frame, so that later exercises' solutions can run on it."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from refcell.answers.grid import Column, Grid
from refcell.answers.layout import Layout, Place
from refcell.answers.model.matching import FEWEST_ROWS
from refcell.answers.names import pair_names


def with_cells(answer: Any, layout: Layout, places: set[Place]) -> Any:
    """Copies the right table `answer`, replacing the cells at `places` with the learner's values.

    Returns None unless `answer` is a DataFrame, Series or array.
    """
    if not isinstance(answer, pd.DataFrame | pd.Series | np.ndarray):
        return None
    frame = pd.DataFrame(answer, copy=True)
    keys = frame.shape[1] - len(layout.expected.columns)  # leading columns that name the rows
    for i in {i for i, _ in places}:
        cells = enumerate(zip(layout.column(i), like := frame.iloc[:, keys + i], strict=True))
        column = [own if (i, row) in places else kept for row, (own, kept) in cells]
        frame.isetitem(keys + i, _typed_like(like, column))
    if isinstance(answer, np.ndarray):
        return frame.to_numpy().reshape(answer.shape)
    return frame if isinstance(answer, pd.DataFrame) else frame.iloc[:, 0].rename(answer.name)


def with_rows(answer: Any, given: Grid, expected: Grid, data: Grid) -> pd.DataFrame | None:
    """Rebuilds a learner's table as a DataFrame, when its rows differ from those of the right table
    `answer`. The result has the column names and types of `answer`.

    `data` holds the columns that identify an observation in the learner's data set. Returns None if
    the learner's table lacks a column, has too few rows, or has a row that is not in `data`.
    """
    pairs = pair_names(expected.names, given.names)
    if not isinstance(answer, pd.DataFrame) or len(pairs) < len(expected.names):
        return None
    own = [given.columns[pairs[i]] for i in range(len(pairs))]
    cases = set(zip(*(own[expected.names.index(name)] for name in data.names), strict=True))
    is_real = cases <= set(zip(*data.columns, strict=True))
    is_enough = len(given.rows) >= FEWEST_ROWS * len(answer)
    if not (is_real and is_enough) or any(map(is_flattened, own, expected.columns)):
        return None
    columns = {}
    for (name, like), cells, right in zip(answer.items(), own, expected.columns, strict=True):
        originals = dict(zip(right, like, strict=True))  # a grid reads "007" as 7
        columns[name] = _typed_like(like, [originals.get(cell, cell) for cell in cells])
    labels = dict(zip(expected.rows, answer.index, strict=True))
    index = [labels.get(row, int(row) if row.isdecimal() else row) for row in given.rows]
    return pd.DataFrame(columns, index).rename_axis(answer.index.name)


def is_flattened(given: Column, expected: Column) -> bool:
    """True if the learner's column is constant although the expected one varies."""
    return len(set(given)) == 1 < len(set(expected))


def _typed_like(like: pd.Series, cells: list[Any]) -> Any:
    """Converts the cells to dates, categories or booleans, to match the column `like`."""
    column = pd.Series([math.nan if cell is None else cell for cell in cells])
    if isinstance(like.dtype, pd.CategoricalDtype):
        if column.dropna().isin(like.cat.categories).all():
            column = column.astype(like.dtype)
            if like.nunique() == len(like.cat.categories):  # an empty level would spoil a model
                column = column.cat.remove_unused_categories()
    elif like.dtype.kind == "M" or like.dtype.kind == "b" and set(cells) <= {0, 1}:
        with suppress(ValueError, TypeError):
            column = column.astype(like.dtype)
    return column.array
