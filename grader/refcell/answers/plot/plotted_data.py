"""Finds the data behind the right plot, to work out what else a learner may have drawn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from refcell.answers.plot.drawing import Line, Panel, least_squares_line
from refcell.answers.plot.points import same_values

MOST_LEVELS = 12


@dataclass(frozen=True)
class GroupLine:
    """Holds the least-squares line of the rows that share one level of a column."""

    column: str
    level: str
    line: Line


@dataclass(frozen=True, eq=False)
class PlottedData:
    frame: pd.DataFrame
    x: str
    y: str

    def group_lines(self) -> Iterator[GroupLine]:
        xy = self.frame[[self.x, self.y]].to_numpy(float)
        for column, values in self.frame.items():
            codes, levels = pd.factorize(values)
            for code, level in enumerate(levels if 1 < len(levels) <= MOST_LEVELS else []):
                if line := least_squares_line(xy[codes == code]):
                    yield GroupLine(str(column), str(level), line)


def column_of(frame: pd.DataFrame, values: np.ndarray) -> str | None:
    """Returns the name of the column that holds these values in any order, or None."""
    numeric = frame.select_dtypes("number").items()
    same = (name for name, column in numeric if same_values(values, column.to_numpy(float)))
    return next((name for name in same if isinstance(name, str)), None)


def plotted_data(right: Panel, givens: Iterable[object]) -> PlottedData | None:
    """Finds the data frame in `givens` that holds the plot's x and y values, if any."""
    for frame in givens:
        if isinstance(frame, pd.DataFrame) and len(frame) == len(right.xy):
            x, y = (column_of(frame, values) for values in right.xy.T)
            if x and y:
                return PlottedData(frame, x, y)
    return None
