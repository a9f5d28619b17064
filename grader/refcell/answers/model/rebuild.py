"""Refits a learner's wrong model, so that later exercises' solutions can be rerun on it.

No text from the learner is evaluated. The fit uses the question's data and the solution's formula,
plus terms that are written from the data's own column names.
"""

import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import patsy
from statsmodels.discrete.discrete_model import Logit, Poisson, Probit
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS, WLS

from refcell.answers.model.design import CLASSICAL, PEARSON_SCALE, Design
from refcell.answers.model.explanation import ModelExplanation
from refcell.answers.model.families import ESTIMATORS, LINEAR, family_named
from refcell.answers.model.patsy_internals import namespaces
from refcell.answers.model.rows import Rows, own_offsets
from refcell.answers.model.statsmodels_internals import formula_sides, relabel, restate
from refcell.answers.model.terms import Terms, column_names, in_order, matrix

RESPONSE = "_response"
# Only these types of standard errors can be recomputed from the design alone.
_REPRODUCIBLE = (CLASSICAL, PEARSON_SCALE, "HC0", "HC1", "HC2", "HC3")


def stand_ins(given: Design, explanation: ModelExplanation, right: Any) -> list[Any]:
    """Refits the learner's wrong model so that it has the coefficient names of the model `right`.

    Returns a list of fits, on which later exercises' solutions can run. Terms that the learner left
    out get a coefficient of 0. A second fit without those terms is then listed too, because some
    statistical tests count a model's columns. Returns [] if the model cannot be refitted.
    """
    if explanation.terms is None or given.errors not in _REPRODUCIBLE:
        return []
    if not (estimator := _estimator(given, explanation.rows, right)):
        return []
    build, options = estimator
    explanation = _with_stand_in_predictor(explanation)
    assert explanation.terms is not None
    rows = explanation.rows
    extra = [
        ":".join(sorted(variable.code for variable in term)) or "1"
        for term in in_order(explanation.terms - explanation.wanted)
        if all(variable.code for variable in term)
    ]
    predictors = " + ".join([right.formula.partition("~")[2], *extra])
    wide = build.from_formula(
        f"{RESPONSE} ~ {predictors}",
        rows.frame.assign(**{RESPONSE: rows.design.y}),
        eval_env=patsy.EvalEnvironment([*namespaces(formula_sides(right)[1]), {"np": np}]),
        **options,
    )
    relabel(wide, rows.frame, right.endog_names)
    columns = matrix(explanation.terms, len(rows.frame))
    own = _independent(pd.DataFrame(columns, rows.frame.index, column_names(explanation.terms)))
    if own.shape[1] == wide.exog.shape[1]:
        return [_fit(wide, given)]
    narrow, widened = (_fit(build(rows.design.y, own, **options), given) for _ in range(2))
    relabel(narrow.model, rows.frame, right.endog_names)
    restate(widened, wide, _to_wide(own.to_numpy(), wide.exog))
    return [widened, narrow]


def _with_stand_in_predictor(explanation: ModelExplanation) -> ModelExplanation:
    """Renames a numeric predictor that the learner used by mistake to the one that was asked for.

    If they used Height for Weight, their Height values are now called Weight. Later exercises'
    solutions can then find the coefficient under the name Weight.
    """
    terms = explanation.terms or frozenset()
    own, wanted = (frozenset().union(*each) for each in (terms, explanation.wanted))
    swapped = [*(own - wanted), *(wanted - own)]
    if len(own) != len(wanted) or len(swapped) != 2:
        return explanation
    used, asked = swapped
    frame = explanation.rows.frame
    if used.factor or asked.factor or used.column == asked.column or used.column not in frame:
        return explanation
    if used.code.replace(used.column, asked.column) != asked.code:
        return explanation
    renamed = replace(asked, values=used.values)

    def rename(terms: Terms) -> Terms:
        return frozenset(frozenset(renamed if v in swapped else v for v in term) for term in terms)

    rows = replace(explanation.rows, frame=frame.assign(**{asked.column: frame[used.column]}))
    return replace(explanation, rows=rows, terms=rename(terms), wanted=rename(explanation.wanted))


def refitted(given: Design) -> Any:
    """Refits the learner's model as a GLM, from the arrays that were captured with it.

    The fit is for an exercise's `rule`, the author's function that accepts or refuses an answer.
    """
    y, x = pd.Series(given.y, name=given.response), pd.DataFrame(given.x, columns=given.names)
    family = family_named(given.family, given.shape)
    weights = {"freq_weights": given.counts, "var_weights": given.weights}
    return GLM(y, x, family, given.offsets, **weights).fit()


def _estimator(given: Design, rows: Rows, right: Any) -> tuple[Any, dict[str, Any]] | None:
    """Chooses the statsmodels class and options with which to refit the learner's model."""
    design, offsets = rows.design, own_offsets(given, rows)
    if offsets is None or not (family := family_named(given.family, given.shape)):
        return None
    options = {"offset": offsets} if given.offsets.any() else {}
    is_glm, counted = isinstance(right, GLM), bool((design.counts != 1).any())
    if given.family == LINEAR and not (counted or options):
        return (WLS, {"weights": design.weights}) if design.weighted else (OLS, {})
    needs_glm = is_glm or counted or design.weighted or given.errors == PEARSON_SCALE
    for estimator in (Logit, Probit, Poisson):
        if ESTIMATORS[estimator.__name__] == given.family and not needs_glm:
            return estimator, options
    if given.binomial and not (is_glm and np.any(right.freq_weights != 1)):
        weights = {"var_weights": design.counts}
    else:
        weights = {"freq_weights": design.counts, "var_weights": design.weights}
    return GLM, options | weights | {"family": family}


def with_own_errors(given: Design, right: Any) -> list[Any]:
    """Refits `right` with the learner's type of standard errors, or returns [] if it cannot."""
    needs_glm = given.errors == PEARSON_SCALE and not isinstance(right.model, GLM)
    if needs_glm or given.errors not in _REPRODUCIBLE:
        return []
    return [_fit(copy.copy(right.model), given)]  # a GLM keeps the options of its latest fit


def _fit(model: Any, given: Design) -> Any:
    if given.errors == PEARSON_SCALE:
        return model.fit(scale="X2", use_t=given.use_t)
    quietly = {"disp": False} if isinstance(model, Logit | Probit | Poisson) else {}
    return model.fit(cov_type=given.errors, use_t=given.use_t, **quietly)


def _independent(x: pd.DataFrame) -> pd.DataFrame:
    """Drops each column that is a linear combination of earlier ones."""
    kept: list[int] = []
    for column in range(x.shape[1]):
        if np.linalg.matrix_rank(x.iloc[:, [*kept, column]]) > len(kept):
            kept.append(column)
    return x.iloc[:, kept]


def _to_wide(own: np.ndarray, wide: np.ndarray) -> np.ndarray:
    """Returns the matrix that converts coefficients for the design matrix `own` into coefficients
    for the larger design matrix `wide`, with the same fitted values.
    """
    lengths = np.linalg.norm(wide, axis=0)[:, None]
    to_wide = np.linalg.lstsq(wide, own, rcond=None)[0]
    to_wide[np.abs(to_wide) * lengths < 1e-9 * np.linalg.norm(own, axis=0)] = 0
    return to_wide
