"""Diagnoses the usual mistakes in a table of 0/1 indicator columns that codes a factor."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from refcell.answers.grid import Column, Grid, is_binary, is_text
from refcell.answers.layout import Layout
from refcell.answers.names import pair_names
from refcell.answers.reading import short_name
from refcell.answers.verdict import Diagnosis, diagnosis


def _matrix(columns: Sequence[Column]) -> np.ndarray:
    """Returns the columns as a 2-D array, with NaN for a blank cell."""
    return np.array(columns, dtype=float).T


def _indicators(grid: Grid) -> dict[int, Column]:
    """Returns the numeric columns that are not constant, keyed by their position."""
    columns = enumerate(grid.columns)
    return {at: column for at, column in columns if not is_text(column) and len(set(column)) > 1}


def _codes_one_factor(grid: Grid) -> bool:
    """True if the table is a reference-cell coding: no row has two 1s, and some row has none."""
    columns = list(_indicators(grid).values())
    return grid.is_indicator and bool(columns) and set(_matrix(columns).sum(axis=1)) == {0, 1}


def slips_in_rows(given: Grid, expected: Grid) -> list[Diagnosis]:
    """Diagnoses an indicator table with the wrong number of rows, if a known mistake fits."""
    theirs = _indicators(given)
    if not (_codes_one_factor(expected) and given.is_indicator and theirs):
        return []
    ours = _indicators(expected)
    ones, wanted = _matrix(list(theirs.values())), _matrix(list(ours.values()))
    rows, distinct, levels = len(ones), len(np.unique(ones, axis=0)), len(ours) + 1
    one_in_each_row = set(ones.sum(axis=1)) == {1}
    if one_in_each_row and (rows, len(theirs)) == (wanted.sum(), len(ours)):
        said = [diagnosis("coding.reference-row-dropped")]
    elif distinct == levels == len(wanted) < rows:
        said = [diagnosis("coding.row-for-each-case")]
    elif distinct == levels == rows < len(wanted):
        said = [diagnosis("coding.row-for-each-level")]
    else:
        return []
    if one_in_each_row and len(theirs) == levels:
        said.append(diagnosis("table.dummy-trap"))
    elif expected.labelled and len(theirs) == len(ours):
        names = [given.names[j] for j in theirs]
        if len(pair_names(expected.rows, names)) > len(pair_names(expected.names, names)) > 0:
            said.append(diagnosis("table.wrong-reference"))
    return said


def slips_in_columns(layout: Layout) -> list[Diagnosis]:
    """Diagnoses the wrong columns in a learner's table of 0/1 indicators. Returns [] unless known
    mistakes explain every wrong column.
    """
    if not _codes_one_factor(layout.expected):
        return []
    factor = _Factor(layout)
    if not factor.columns:
        return [diagnosis("coding.labels-left-in")] if factor.has_labels() else []
    if not all(factor.follows_levels(column) for column in factor.columns.values()):
        return []
    ones = _matrix(list(factor.columns.values()))[factor.first_rows]
    accounts = [
        [*([diagnosis(code)] if code else []), *rest]
        for code, mended in _mendings(ones)
        if (rest := factor.choice_of_columns(mended)) is not None
    ]
    if not accounts:
        return _other_coding(ones)
    # "wrong-level" counts double, because it fits so many tables that it should be the last resort.
    return min(accounts, key=lambda said: sum(2 if d.mistake == "wrong-level" else 1 for d in said))


class _Factor:
    """Works out each row's factor level from the expected indicator table, and finds the learner's
    columns that try to code that factor.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout, given, expected = layout, layout.given, layout.expected
        ours = _indicators(expected)
        # The reference is level 0, and the other levels are numbered in the order of their columns.
        self.levels = (_matrix(list(ours.values())) @ np.arange(1, len(ours) + 1)).astype(int)
        self.first_rows = np.unique(self.levels, return_index=True)[1]
        level_of = {i: level for level, i in enumerate(ours, start=1)}
        rows = pair_names(expected.rows, given.names) if expected.labelled else {}
        self.level_named = {j: self.levels[row] for row, j in rows.items()}
        self.level_named |= {j: level_of[i] for i, j in layout.named.items() if i in level_of}
        self.columns = {
            j: column
            for j, column in _indicators(given).items()
            if j in self.level_named or is_binary(column) or self.follows_levels(column)
        }

    def follows_levels(self, column: Column) -> bool:
        """True if the column has a single value within each level of the factor."""
        return len(set(zip(self.levels, column, strict=True))) == len(self.first_rows)

    def has_labels(self) -> bool:
        columns = self.layout.given.columns
        return any(is_text(column) and self.follows_levels(column) for column in columns)

    def choice_of_columns(self, ones: np.ndarray) -> list[Diagnosis] | None:
        """Diagnoses which levels the learner gave a column, such as all of them (the dummy trap).

        `ones` is their 0/1 table, reduced to one row per level. Returns None unless each column is
        the indicator of a different level.
        """
        levels = list(ones.argmax(axis=0))
        if len(set(levels)) < len(levels) or (ones != np.eye(len(ones))[:, levels]).any():
            return None
        misnamed = [
            short_name(self.layout.given.names[j])
            for j, level in zip(self.columns, levels, strict=True)
            if self.level_named.get(j, level) != level
        ]
        said = [diagnosis("coding.wrong-level", columns=misnamed)] if misnamed else []
        if len(levels) == len(ones):
            said.append(diagnosis("table.dummy-trap"))
        elif len(levels) < len(ones) - 1:
            said.append(diagnosis("table.missing-column"))
            if 0 in levels and not misnamed:
                said.append(diagnosis("coding.reference-has-column"))
        elif 0 in levels and not misnamed:
            said.append(diagnosis("table.wrong-reference"))
        return said


def _mendings(ones: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Yields (diagnosis code, corrected table) for each usual mistake in a 0/1 table.

    For example, "coding.inverted" comes with the 0s and 1s swapped back. The first pair is "" and
    the unchanged table.
    """

    yield "", ones
    yield "coding.inverted", 1 - ones
    yield "coding.effect-coding", np.where((ones == -1).all(axis=1, keepdims=True), 0, ones)
    yield "coding.reference-all-ones", np.where((ones == 1).all(axis=1, keepdims=True), 0, ones)
    yield "coding.blank-for-zero", np.nan_to_num(ones)
    if len(values := np.unique(ones)) == 2:
        yield "coding.not-zero-one", (ones == values[1]).astype(float)


def _other_coding(ones: np.ndarray) -> list[Diagnosis]:
    """Recognises other ways to code a factor, such as 1, 2, 3 or cumulative columns."""
    levels, columns = ones.shape
    if columns == 1 and len(set(ones[:, 0])) == levels > 2:
        return [diagnosis("table.codes")]
    if columns == levels - 1 and np.isin(ones, (0, 1)).all():
        steps = sorted(ones.T, key=sum)
        if all((a <= b).all() and (a < b).any() for a, b in pairwise(steps)):
            return [diagnosis("coding.cumulative")]
    if columns > 1 and set((ones != 0).sum(axis=0)) == {1} and not np.isin(ones, (0, 1)).all():
        return [diagnosis("coding.not-zero-one")]
    return []
