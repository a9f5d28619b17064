"""Holds a fitted equation in plain arrays, which are quick to work with and to refit."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from refcell.answers.model.design import design_of
from refcell.answers.model.statsmodels_internals import used_frame
from refcell.procedures.columns import Case, factors_of, variables_of


@dataclass(frozen=True, eq=False)
class Equation:
    names: tuple[str, ...]
    coefficients: np.ndarray
    fit: Any = None  # the statsmodels fit; None for coefficients that a question simply states
    frame: pd.DataFrame | None = None
    _rows: dict[tuple[Any, ...], np.ndarray] = field(default_factory=dict)

    @classmethod
    def stated(cls, coefficients: Mapping[str, float]) -> "Equation":
        return cls(tuple(coefficients), np.array(list(coefficients.values()), dtype=float))

    @classmethod
    def of(cls, fit: Any) -> "Equation":
        return cls(tuple(fit.params.index), fit.params.to_numpy(), fit, used_frame(fit.model))

    @cached_property
    def design(self) -> Any:
        return design_of(self.fit.model)

    @cached_property
    def covariance(self) -> np.ndarray:
        return np.asarray(self.fit.cov_params())

    @property
    def logistic(self) -> bool:
        return self.fit is not None and self.design.binomial

    @cached_property
    def levels(self) -> dict[str, list[str | float]]:
        """Maps each factor to its levels that have a coefficient. A 0/1 column has the level 1."""
        found: dict[str, dict[str | float, None]] = {}
        for at, name in enumerate(self.names):
            for factor in factors_of(name):
                if factor.level is not None:
                    found.setdefault(factor.variable, {})[factor.level] = None
                elif self.fit and name == factor.variable and _is_indicator(self.design.x[:, at]):
                    found[name] = {1: None}
        return {variable: list(levels) for variable, levels in found.items()}

    @cached_property
    def roles(self) -> np.ndarray:
        """Labels each coefficient "intercept", "shift" (of a group's intercept), "slope" or "tilt"
        (of a group's slope)."""
        sorts = [{variable in self.levels for variable in variables_of(n)} for n in self.names]
        role = {(): "intercept", (True,): "shift", (False,): "slope", (False, True): "tilt"}
        return np.array([role[tuple(sorted(sort))] for sort in sorts])

    @cached_property
    def terms(self) -> list[frozenset[str]]:
        """Lists the set of variables in each term of the model, apart from the intercept."""
        return [term for term in dict.fromkeys(map(variables_of, self.own_names)) if term]

    @cached_property
    def own_names(self) -> list[str]:
        """Names the coefficients that are not 0, which are the ones that the model really has.

        The checker pads a learner's wrong model with a 0 for each term that it lacks, so that later
        exercises' solutions can run on it. This leaves that padding out.
        """
        return [name for name, b in zip(self.names, self.coefficients, strict=True) if b != 0]

    def row(self, case: Case) -> np.ndarray:
        """Returns the design matrix row for `case`, such as `{"Bwt": 3, "Sex": "M"}`.

        The array is cached, so do not change it.
        """
        return self.remembered(
            tuple(case.items()), lambda name: prod(each.at(case) for each in factors_of(name))
        )

    def remembered(self, key: tuple[Any, ...], weight: Callable[[str], float]) -> np.ndarray:
        """Calls `weight` on each coefficient's name, and returns the results as an array.

        The array is cached, so a later call with the same `key` does not compute it again.
        """
        if key not in self._rows:
            self._rows[key] = np.array([weight(name) for name in self.names], dtype=float)
        return self._rows[key]

    def columns(self, names: Iterable[str] | None = None) -> dict[str, np.ndarray]:
        names = self.own_names if names is None else names
        return {name: self.design.x[:, self.names.index(name)] for name in names}

    def refitted(self, columns: Mapping[str, np.ndarray], rows: Any = slice(None)) -> "Equation":
        """Fits the same type of model to the same response, using these columns and rows."""
        # These imports are slow, and stated coefficients do not need them.
        from statsmodels.discrete.discrete_model import Logit
        from statsmodels.genmod.families import Binomial
        from statsmodels.genmod.generalized_linear_model import GLM
        from statsmodels.regression.linear_model import WLS

        if len(self.own_names) != round(self.design.size - self.fit.df_resid):
            raise ValueError("the coefficients are tied together, so they are not its columns")
        design, x = self.design, np.column_stack(list(columns.values()))[rows]
        y, counts = design.y[rows], design.counts[rows]
        if not design.binomial:
            fit = WLS(y, x, weights=design.weights[rows]).fit()
        elif (counts == 1).all():
            fit = Logit(y, x, check_rank=False).fit(disp=False)
        else:
            fit = GLM(y, x, Binomial(), freq_weights=counts).fit()
        frame = None if self.frame is None else self.frame.iloc[rows]
        return Equation(tuple(columns), fit.params, fit, frame)


def _is_indicator(column: np.ndarray) -> bool:
    return bool(np.isin(column, (0, 1)).all())
