"""Computes the summaries of a student's own rows that a written answer might quote."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import pandas as pd

from refcell.desk.figures import Figure, QuotedNumber
from refcell.notebook.released_assignment import ReleasedAssignment

_SUMMARIES = {
    "min": "smallest",
    "max": "largest",
    "mean": "mean",
    "median": "median",
    "std": "standard deviation of",
}
MOST_FIGURES = 150  # with more, agreement to three digits would too often be chance


def data_figures(release: Path, release_digest: str, student: str) -> list[Figure]:
    """Returns the mean, median and so on of each numeric column in the student's own data.

    They are given for all the rows, and for each group that the sample was stratified by.
    """
    released = _released(release, release_digest)
    drawn = released.draw(student)
    figures: list[Figure] = []
    for name, sample in released.assignment.samples.items():
        figures += _summaries(drawn[name], "their data")
        for column in sample.by:
            for level, rows in drawn[name].groupby(column, observed=True):
                figures += _summaries(rows, f"their data where {column} is {level}")
    return figures if len(figures) <= MOST_FIGURES else []


@lru_cache(maxsize=8)
def _released(release: Path, release_digest: str) -> ReleasedAssignment:
    return ReleasedAssignment.read(release)


def _summaries(rows: pd.DataFrame, where: str) -> Iterator[Figure]:
    yield Figure(QuotedNumber(len(rows), 0), f"the number of rows in {where}")
    numbers = rows.select_dtypes("number")
    for method, word in _SUMMARIES.items():
        for column, value in getattr(numbers, method)().dropna().items():
            yield Figure(QuotedNumber(float(value), 0), f"the {word} {column} in {where}")
