"""Records a fitted statsmodels model as JSON, storing each distinct data row once with a count."""

from dataclasses import replace
from typing import Any

import numpy as np
from statsmodels.base.model import Model, Results
from statsmodels.base.wrapper import ResultsWrapper

from refcell.answers.evidence import Evidence, TooLarge
from refcell.answers.model.design import (
    CLASSICAL,
    MAX_CELLS,
    MAX_COLUMNS,
    OTHER_SCALE,
    PEARSON_SCALE,
    Design,
    design_of,
    family_of,
)
from refcell.answers.model.families import LINEAR, has_fixed_scale
from refcell.answers.model.matching import MOST_ROWS
from refcell.answers.model.statsmodels_internals import row_labels

MAX_CELLS_BEFORE_MERGING = 5_000_000


def capture_model(answer: Any) -> Evidence | None:
    """Describes a statsmodels model, fitted or not, as JSON. Any other object gives None."""
    if isinstance(answer, Model):
        return {"type": "model", "fitted": False}
    if not isinstance(answer, ResultsWrapper | Results):
        return None
    exog = answer.model.exog
    if exog.size > MAX_CELLS_BEFORE_MERGING or exog.shape[1] > MAX_COLUMNS:
        raise TooLarge
    design = design_of(answer.model).one_outcome_a_row()
    rows, counts, order = _distinct_rows(design)
    if rows.size > MAX_CELLS:
        raise TooLarge
    params = np.asarray(answer.params, dtype=float).ravel()[: exog.shape[1]]
    y, weights, offsets, *columns = rows.T
    distinct = replace(design, y=y, x=rows[:, 3:], counts=counts)
    return {
        "type": "model",
        "fitted": True,
        "family": design.family,
        "shape": design.shape,
        "offset": _short(offsets) if offsets.any() else False,
        "response": design.response,
        "names": list(design.names),
        "params": params.tolist() if np.isfinite(params).all() else None,
        "y": _short(y),
        "columns": [_short(column) for column in columns],
        "counts": _short(counts),
        "weights": _short(weights) if design.weighted else None,
        "errors": _sort_of_errors(answer, design.family),
        "variances": _variances(answer, distinct),
        "use_t": bool(getattr(answer, "use_t", design.family == LINEAR)),
        "labels": _labels(answer.model, order),
    }


def _sort_of_errors(fit: Any, family: str) -> str:
    """Names the fit's type of standard errors: its `cov_type`, or a GLM's unusual `scale`."""
    sort = str(getattr(fit, "cov_type", CLASSICAL))[:40]
    if sort != CLASSICAL or not hasattr(fit, "pearson_chi2"):
        return sort.upper() if sort.startswith("hc") else sort
    is_pearson = not fit.df_resid or np.isclose(fit.scale * fit.df_resid, fit.pearson_chi2, atol=0)
    if fit.scale == 1 if has_fixed_scale(family) else is_pearson:
        return CLASSICAL
    return PEARSON_SCALE if is_pearson else OTHER_SCALE


def _variances(fit: Any, design: Design) -> list[float] | None:
    if not family_of(fit.model) or getattr(fit, "normalized_cov_params", None) is None:
        return None  # a penalised fit has none
    covariance = np.asarray(fit.cov_params())
    return design.variances_of(covariance).tolist() if np.isfinite(covariance).all() else None


def _labels(model: Any, order: np.ndarray) -> list[int]:
    """Returns the fitted rows' index labels in `order`, or [] unless they are unique integers."""
    labels = row_labels(model)
    if (
        labels is None
        or len(labels) > MOST_ROWS
        or labels.dtype.kind != "i"
        or labels.has_duplicates
    ):
        return []
    return (labels[order] if len(labels) == len(order) else labels).tolist()


def _distinct_rows(design: Design) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Merges the identical rows of a model's data. Returns the sorted distinct rows, the count for
    each, and the positions of the original rows in sorted order.
    """
    rows = np.column_stack([design.y, design.weights, design.offsets, design.x])
    order = np.lexsort(rows.T)
    rows = rows[order]
    starts = np.flatnonzero(np.r_[True, (rows[1:] != rows[:-1]).any(axis=1)])
    return rows[starts], np.add.reduceat(design.counts[order], starts).round(8), order


def _short(values: np.ndarray) -> list[float]:
    whole = (values == values.round()).all() and np.abs(values).max() < 1e15
    return (values.astype(int) if whole else values).tolist()
