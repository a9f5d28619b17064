"""Finds which rows of the question's data a learner's model used, by looking each one up.

This is for rows that no simple filter selects. They may be a random sample, or one column may have
been jittered, clipped or otherwise changed.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from refcell.answers.model.design import Design
from refcell.answers.model.terms import Variable, level_columns

FEWEST_ROWS = 0.4  # a share of the right number of rows; fewer would make later steps trivial
MOST_ROWS = 5_000
# A changed column still counts as the data if it moved by at most MOST_CHANGE standard deviations,
# or if the share MOSTLY_UNCHANGED of its values did not move. Otherwise it is taken to be made up.
MOST_CHANGE, MOSTLY_UNCHANGED = 0.25, 0.6


class _Groups:
    """Narrows down which rows of the data each row of a learner's model could be.

    Rows from both sides share a group while they agree on every column passed to `refine`.
    """

    def __init__(self, own: int, data: int) -> None:
        self.own, self.labels = own, np.zeros(own + data, dtype=np.int64)

    def refine(self, own: np.ndarray, data: np.ndarray) -> bool:
        """Splits the groups of look-alike rows, so that the rows in each agree on one more column.

        `own` is that column in the learner's model, and `data` is that column in the data set.
        Returns False and changes nothing if a learner's row would be left with no matching data
        row.
        """
        values = np.r_[own, data]
        codes = pd.factorize((values / (np.ptp(data) or 1)).round(6))[0]
        labels = pd.factorize(self.labels * (codes.max() + 1) + codes)[0]
        spare = np.bincount(labels, np.r_[-np.ones(self.own), np.ones(len(data))])
        if found := bool(spare.min() >= 0):
            self.labels = labels
        return found

    def paired(self, own: np.ndarray, data: np.ndarray) -> np.ndarray:
        """Pairs each row of the learner's model with a different row of the data set, and returns
        the positions of those data rows.

        Among rows that look alike, it pairs those whose values in `own` and `data` are closest.
        """
        from scipy.optimize import linear_sum_assignment

        rows = np.empty(self.own, dtype=int)
        for members in pd.Series(self.labels).groupby(self.labels).indices.values():
            mine, theirs = members[members < self.own], members[members >= self.own] - self.own
            gaps = np.subtract.outer(own[mine], data[theirs]) ** 2
            rows[mine] = theirs[linear_sum_assignment(gaps)[1]]
        return rows


def matched_rows(
    given: Design, frame: pd.DataFrame, y: np.ndarray, response: str, variables: list[Variable]
) -> tuple[np.ndarray, dict[str, np.ndarray]] | None:
    """Finds each row of the learner's model in `frame`, or returns None if some are not there.

    Returns the rows' positions in `frame`, and a dict. If the learner altered one column, as by
    jittering it, the dict maps its name to the altered values. `y` is the response on each row of
    `frame`, and `variables` are the right model's predictors.
    """
    if given.size > min(len(frame), MOST_ROWS) or (given.counts % 1).any():
        return None
    each = np.repeat(np.arange(len(given.y)), given.counts.astype(int))
    own = replace(given, y=given.y[each], x=given.x[each])
    groups = _Groups(len(each), len(frame))
    changed = {} if groups.refine(own.y, y) else {response: own.y}
    unmatched = [at for at in range(own.x.shape[1]) if np.ptp(own.x[:, at])]
    for variable in sorted(variables, key=lambda each: each.factor):
        for name, values in _columns(variable):
            likeliest = sorted(unmatched, key=lambda at: name not in own.names[at])
            found = next((at for at in likeliest if groups.refine(own.x[:, at], values)), None)
            if found is not None:
                unmatched.remove(found)
            elif not variable.factor and variable.code in own.names:
                changed[variable.code] = own.x[:, own.names.index(variable.code)]
    if len(given.labels) == len(each) and pd.api.types.is_integer_dtype(frame.index):
        groups.refine(np.array(given.labels), frame.index.to_numpy())  # breaks ties if it can
    if not changed:
        return groups.paired(np.zeros(len(each)), np.zeros(len(frame))), {}
    (code, values), *others = changed.items()
    column = code.removeprefix("Q(").removesuffix(")").strip("'\"")
    if others or column not in frame or not pd.api.types.is_numeric_dtype(frame[column]):
        return None
    real = frame[column].to_numpy(dtype=float)
    rows = groups.paired(values, real)
    moved = values - real[rows]
    near = np.sqrt(np.mean(moved**2)) <= MOST_CHANGE * real.std()
    return (rows, {column: values}) if near or np.mean(moved == 0) >= MOSTLY_UNCHANGED else None


def _columns(variable: Variable) -> Iterator[tuple[str, np.ndarray]]:
    """Yields (name, values) for a numeric variable, or (level, 0/1 column) for each level."""
    if not variable.factor:
        yield variable.column, variable.values[:, 0]
    else:
        yield from zip(variable.levels, level_columns(variable).T, strict=True)
