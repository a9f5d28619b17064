"""Finds redundant columns or a failure to converge in a model, without knowing the right one."""

import numpy as np

from refcell.answers.model.design import Design
from refcell.answers.model.families import LINEAR, LOGISTIC
from refcell.answers.verdict import Verdict, wrong


def screen_design(design: Design) -> Verdict | None:
    if design.redundant:
        return _redundancy(design)
    if not is_best_fit(design):
        return wrong("model.not-converged")
    return None


def _redundancy(design: Design) -> Verdict:
    empty = np.flatnonzero(~design.x.any(axis=0))
    if len(empty):
        return wrong("model.empty-column", column=design.names[empty[0]])
    tied = _first_dependency(design.x)
    name, columns = design.names[tied[-1]], design.x[:, tied]
    constant = np.ptp(columns, axis=0) == 0
    indicators = np.isin(columns, (0, 1)).all(axis=0)
    if indicators.all() and len(tied) > 2 and constant.any():
        name = design.names[tied[~constant][-1]]
        if "[T." in name:  # the formula left a level out, so that level must have no rows
            return wrong("model.empty-reference", column=name)
        return wrong("model.dummy-trap", column=name)
    return wrong("model.redundant-column", column=name)


def _first_dependency(x: np.ndarray) -> np.ndarray:
    """Returns the positions of the first linearly dependent set of columns."""
    x = x / np.abs(x).max(axis=0)
    x = x / np.linalg.norm(x, axis=0)
    new = np.r_[np.abs(np.diag(np.linalg.qr(x, mode="r"))), 0][: x.shape[1]]
    last = int(np.argmin(np.maximum(new, 1e-8)))
    parts = np.linalg.lstsq(x[:, :last], x[:, last], rcond=None)[0]
    return np.r_[np.flatnonzero(np.abs(parts) > 1e-6), last]


def is_best_fit(design: Design) -> bool:
    """True if the fit has converged: one more Newton step would move it by under a tenth of a
    standard error.

    Only linear and logistic models are tested. For other families, see `Design.same_fit`.
    """
    if design.params is None:
        return False
    if design.family not in (LINEAR, LOGISTIC):
        return True
    fitted, mass = design.x @ design.params + design.offsets, design.counts * design.weights
    if design.family == LOGISTIC:
        fitted = (1 + np.tanh(fitted / 2)) / 2
        variance = fitted * (1 - fitted) + 1e-12
    else:
        floor = 1e-12 * np.average(design.y**2, weights=mass) + 1e-300
        variance = np.average((design.y - fitted) ** 2, weights=mass) + floor
        mass = mass * design.size / mass.sum()
    root = np.sqrt(mass * variance)
    scaled, residuals = design.basis * root[:, None], mass * (design.y - fitted) / root
    step = scaled @ np.linalg.lstsq(scaled, residuals, rcond=None)[0]
    return bool(step @ step < 0.01)


def has_converged(given: Design, right: Design) -> bool:
    """True if the learner's fit has converged as well as the solution's fit of the same model."""
    if right.family in (LINEAR, LOGISTIC):
        return is_best_fit(given) or not is_best_fit(right)
    return given.same_fit(right)
