"""Provides the fitted model that a calculation uses, or a wrong one to simulate a mistake."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from refcell.procedures.columns import factors_of, variables_of
from refcell.procedures.equation import Equation
from refcell.procedures.slips import once, slipped

# A model is a statsmodels fit, the result of `fit`, or coefficients by name, as in {"Intercept":
# -0.7, "plan[T.family]": 0.9, "visits": 0.3}.
ModelLike = Any


def fit(
    formula: str, data: pd.DataFrame, logistic: bool = False, counts: str = "", where: str = ""
) -> Equation:
    """Fits the formula. `counts` names a column of frequencies, and `where` selects rows."""
    if where and slipped("no-filter"):
        where = ""
    elif "<=" in where and slipped("strict-filter"):
        where = where.replace("<=", "<")
    if counts and slipped("counts-ignored"):
        counts = ""

    def fitted() -> Equation:
        import statsmodels.formula.api as smf
        from statsmodels.genmod.families import Binomial

        rows = data.query(where) if where else data
        if not logistic:
            return Equation.of(smf.ols(formula, rows).fit())
        if not counts:
            return Equation.of(smf.logit(formula, rows).fit(disp=False))
        family = Binomial()
        return Equation.of(smf.glm(formula, rows, family=family, freq_weights=rows[counts]).fit())

    return once((formula, data.shape, counts, where), fitted)


def filtered(model: ModelLike, formula: str, data: pd.DataFrame, where: str) -> ModelLike:
    """Returns `model`, which was fitted to the rows of `data` that the query `where` selects.

    If a mistake in that filter is being simulated, such as leaving it out, `formula` is refitted to
    the wrong rows instead.
    """
    if slipped("no-filter") or slipped("strict-filter"):
        return fit(formula, data, where=where)
    return model


def alone(model: ModelLike, variable: str) -> Equation:
    """Refits the model with `variable` as its only predictor."""
    equation = as_equation(model)
    return equation if slipped("adjusted") else keeping(equation, lambda term: term <= {variable})


def replacing(model: ModelLike, old: str, new: str) -> Equation:
    """Refits the model with the factor `new` in place of the two-level factor `old`."""
    equation = as_equation(model)

    def refitted() -> Equation:
        import statsmodels.formula.api as smf

        assert equation.frame is not None
        terms = dict.fromkeys(
            ":".join(new if each.variable == old else each.code for each in factors_of(name))
            for name in equation.own_names
        )
        formula = " + ".join(["_response ~ 0", *(term or "1" for term in terms)])
        return Equation.of(
            smf.ols(formula, equation.frame.assign(_response=equation.design.y)).fit()
        )

    return once((equation, old, new), refitted)


def as_equation(model: ModelLike) -> Equation:
    if isinstance(model, Mapping):
        return once(tuple(model.items()), lambda: Equation.stated(model))
    if isinstance(model, Equation):
        return model
    return once(id(model), lambda: Equation.of(model))


def model_used(model: ModelLike) -> Equation:
    """Converts the model to an Equation. When simulating a learner who fitted the wrong terms, it
    refits the model with terms added or dropped.
    """
    equation = as_equation(model)
    if equation.fit is None:
        return equation
    crossed = any(len(term) > 1 for term in equation.terms)
    if crossed and slipped("interaction-missing"):
        return keeping(equation, lambda term: len(term) < 2)
    mains = [min(term) for term in equation.terms if len(term) == 1]
    for variable in mains if len(mains) > 1 else []:
        if slipped("variable-left-out", variable=variable):
            return keeping(equation, lambda term, out=variable: out not in term)  # type: ignore[misc]
    for variable in mains if len(mains) > 2 else []:
        if slipped("variable-alone", variable=variable):
            return keeping(equation, lambda term, kept=variable: term <= {kept})  # type: ignore[misc]
    if not crossed and len(mains) == 2 and slipped("interaction-extra"):
        return once((equation, "crossed"), lambda: _crossed(equation, *mains))
    return equation


def keeping(equation: Equation, kept: Callable[[frozenset[str]], bool]) -> Equation:
    """Refits the model with its intercept and the terms for which `kept(variables)` is true."""
    terms = {name: variables_of(name) for name in equation.own_names}
    names = tuple(name for name, term in terms.items() if not term or kept(term))
    return once((equation, names), lambda: equation.refitted(equation.columns(names)))


def for_group_alone(equation: Equation, row: np.ndarray) -> Equation:
    """Fits a separate model to only the group that the design row `row` belongs to."""
    shifts = equation.roles == "shift"

    def refitted() -> Equation:
        members = (equation.design.x[:, shifts] == row[shifts]).all(axis=1)
        plain = np.array(equation.names)[np.isin(equation.roles, ("intercept", "slope"))]
        return equation.refitted(equation.columns(map(str, plain)), members)

    return once((equation, row[shifts].tobytes()), refitted)


def as_read(equation: Equation) -> Equation:
    """Returns the equation, with rounded coefficients if simulating a learner who rounded them."""
    for places in (1, 2, 3) if equation.fit else ():
        if slipped("coefficients-rounded", places=places):
            return once((equation, places), lambda p=places: _rounded(equation, p))  # type: ignore[misc]
    if equation.fit and slipped("printed-digits"):
        return once((equation, 4), lambda: _rounded(equation, 4))
    return equation


def _rounded(equation: Equation, places: int) -> Equation:
    return replace(equation, coefficients=equation.coefficients.round(places))


def _crossed(equation: Equation, first: str, second: str) -> Equation:
    columns = equation.columns()
    left, right = ([name for name in columns if variables_of(name) == {v}] for v in (first, second))
    products = {f"{a}:{b}": columns[a] * columns[b] for a in left for b in right}
    return equation.refitted(columns | products)
