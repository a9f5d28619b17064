"""Accepts quantiles computed by any of the usual conventions, since books and programs differ."""

import re
import statistics
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy

from refcell.answers.verdict import Malformed
from refcell.checking.key import Key, WorkedAnswer
from refcell.errors import RefcellError
from refcell.exercises.declaration import Exercise
from refcell.exercises.solution_code import worked_solution

# These are numpy's names. All agree on the median, and "the median of each half" is always one of
# them.
CONVENTIONS = ("linear", "weibull", "hazen", "averaged_inverted_cdf", "median_unbiased")
_USED = re.compile(r"(quantiles?|percentile|describe|iqr|qcut)(\(|[\"'][],)])")
_NAMED = re.compile(
    r"""(?:method|interpolation)\s*=\s*["'](linear|lower|higher|nearest|midpoint|weibull|hazen"""
    r"""|\w+_cdf|\w+_unbiased|closest_observation|inclusive|exclusive)["']"""
)


def convention_named(code: str) -> str | None:
    """Returns the quantile method that a solution's code asks for by name, or None."""
    return named[1] if _USED.search(code) and (named := _NAMED.search(code)) else None


def by_other_conventions(key: Key, each: Exercise) -> list[WorkedAnswer]:
    """Lists the other answers that the solution gives under other usual definitions of quantiles.

    The list is empty if the solution's code asks for one quantile method by name.
    """
    if not _USED.search(key.exercise_set.source):  # far quicker than parsing it
        return []
    code = worked_solution(key.exercise_set, each.id)
    # This also works out the earlier answers, which must be kept in the key's own convention.
    if not _USED.search(code) or convention_named(code) or not (own := key.attempt(each.id)):
        return []
    found = [WorkedAnswer(own.answer, own.reading)]
    for method in CONVENTIONS:
        try:
            with _quantiles_by(method):
                answer = key.call(each.solve)
            reading = each.kind.expect(answer)
        except (RefcellError, Malformed):  # as when two of `qcut`'s edges now coincide
            continue
        if not any(each.kind.is_same(reading, one.reading) for one in found):
            found.append(WorkedAnswer(answer, reading))
    return found[1:]


@contextmanager
def _quantiles_by(method: str) -> Iterator[None]:
    """Temporarily makes numpy, scipy, pandas and `statistics` all compute quantiles by `method`.

    pandas' `describe` and `qcut` are covered because they call `Series.quantile`.
    """
    from scipy import stats  # slow to import

    quantile, usual = np.quantile, pd.Series.quantile

    def forced(function: Callable[..., Any], option: str = "method") -> Callable[..., Any]:
        return lambda *values, **options: function(*values, **options | {option: method})

    def of_series(values: Any, q: Any = 0.5, **_: Any) -> Any:
        if values.dtype.kind not in "iuf" or not values.count():
            return usual(values, q)
        found = quantile(values.dropna().to_numpy(float), q, method=method)  # type: ignore[call-overload]
        return pd.Series(found, q, name=values.name) if np.ndim(q) else found

    def of_frame(frame: Any, q: Any = 0.5, axis: Any = 0, numeric_only: bool = False) -> Any:
        frame = frame.select_dtypes("number") if numeric_only else frame
        found = frame.apply(of_series, axis=axis, q=q)
        return found.T if axis in (1, "columns") else found

    def of_groups(groups: Any, q: Any = 0.5, **options: Any) -> Any:
        return groups.apply(lambda group: group.quantile(q, **options))

    def cut_points(data: Any, n: int = 4) -> list[float]:
        return list(of_series(pd.Series(list(data)), np.arange(1, n) / n))

    of_numpy = ("quantile", "percentile", "nanquantile", "nanpercentile")
    replacements: list[tuple[Any, str, Any]] = [
        *((np, name, forced(getattr(np, name))) for name in of_numpy),
        (stats, "iqr", forced(stats.iqr, "interpolation")),
        (statistics, "quantiles", cut_points),
        (pd.Series, "quantile", of_series),
        (pd.DataFrame, "quantile", of_frame),
        (SeriesGroupBy, "quantile", of_groups),
        (DataFrameGroupBy, "quantile", of_groups),
    ]
    with ExitStack() as restore:
        for owner, name, replacement in replacements:
            restore.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, replacement)
        yield
