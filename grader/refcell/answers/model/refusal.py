"""Checks that a solution's model can serve as the right answer: a supported type, well fitted."""

from typing import Any

import numpy as np

from refcell.answers.model.design import family_of
from refcell.answers.model.families import has_fixed_scale
from refcell.wording.message import Message, message

# On a log or logit scale, a standard error this large means that a coefficient is infinite.
SEPARATED = 100


def model_refusal(fit: Any) -> Message | None:
    """Returns the reason why a solution's fit cannot serve as the right answer, or None if it can.

    An object that is not a fitted model also gives None, because `Model.read` reports that.
    """
    if not (hasattr(fit, "model") and hasattr(fit, "params")):
        return None
    model = fit.model
    if not (family := family_of(model)):
        return message("key.model-sort", sort=type(model).__name__)
    if type(fit).__name__.startswith(("Regularized", "L1")):
        return message("key.model-sort", sort="fit_regularized")
    if hasattr(fit, "constraints"):
        return message("key.model-sort", sort="fit_constrained")
    if not hasattr(model, "formula"):
        return message("key.model-formula")
    if np.any(getattr(model, "n_trials", 1) != 1) and fit.scale != 1:
        return message("key.model-trials")
    x = np.asarray(model.exog)
    lengths = np.linalg.norm(x, axis=0)
    if not lengths.all():
        return message("key.model-empty-level", column=model.exog_names[np.argmin(lengths)])
    if np.linalg.matrix_rank(x / lengths) < x.shape[1]:
        return message("key.model-redundant")
    errors = np.sqrt(((x @ np.asarray(fit.cov_params())) * x).sum(axis=1))
    if has_fixed_scale(family) and not errors.max() < SEPARATED:
        return message("key.model-separated")
    if getattr(fit, "converged", True) is False or not np.isfinite(fit.params).all():
        return message("key.model-not-converged")
    return None
