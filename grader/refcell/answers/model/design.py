"""Reduces a model to plain arrays (a Design), and tests whether two models are the same.

Recoding the columns or shuffling the rows changes no row's response, least-squares fitted value or
leverage. Two designs with the same collection of those triples are the same model, so rows never
need to be paired up. A model fitted to a table of 12 counts can thus be compared with one fitted to
a row for each of the 4,526 people counted.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from refcell.answers.model.families import ESTIMATORS, LINEAR, POISSON, name_of, shape_of
from refcell.answers.reading import finite, numbers_of, span_text

MAX_COLUMNS = 200
MAX_CELLS = 200_000
# These name types of standard errors, alongside statsmodels' other values of `cov_type`.
CLASSICAL, PEARSON_SCALE, OTHER_SCALE = "nonrobust", "Pearson scale", "other scale"

# This is in standard deviations: above float32 noise, but far below the effect of one changed row.
TOLERANCE = 3e-6
OFFSET_TOLERANCE = 1e-4  # a log that was rounded to four decimals still passes
SCALE_TOLERANCE = 0.05  # a predictor may be standardised with n or with n - 1
# Matches a computed column such as `np.log(x)`. Powers are left out, since centring x changes them.
_TRANSFORMED = re.compile(r"(?!Q\(|.*(\*\*|power|square))[\w.]+\([^:]*\)")


@dataclass(frozen=True, eq=False)
class Design:
    family: str
    y: np.ndarray  # for a binomial model, the share of each row's count that had the event
    x: np.ndarray
    counts: np.ndarray  # how many observations each row stands for
    weights: np.ndarray  # the precision weights of weighted least squares
    offsets: np.ndarray  # these include the log of any exposure
    shape: float = 0.0  # the family's own parameter, if it has one
    response: str = ""
    names: tuple[str, ...] = ()
    params: np.ndarray | None = None
    errors: str = CLASSICAL  # the type of standard errors
    variances: np.ndarray | None = None  # see `variances_of`
    use_t: bool | None = None  # None if it is not known, or the model has no such choice
    labels: tuple[float, ...] = ()  # the rows' index labels, used only as an untrusted hint

    @property
    def binomial(self) -> bool:
        return self.family.startswith("binomial")

    @property
    def weighted(self) -> bool:
        return bool(np.ptp(self.weights) > 1e-9 * self.weights.max())

    @cached_property
    def _centred_offsets(self) -> np.ndarray:
        """Gives the offsets less their mean, if the model has an intercept to absorb it."""
        is_taken_up = self.offsets.any() and self.x.size and self.has_intercept
        return self.offsets - self.shares @ self.offsets if is_taken_up else self.offsets

    @property
    def has_offset(self) -> bool:
        return bool(np.abs(self._centred_offsets).max() > 1e-9)

    @cached_property
    def as_counts(self) -> Self:
        """Converts a Poisson model of weighted rates into the equivalent model of counts."""
        if self.family != POISSON or not self.weighted:
            return self
        offsets, ones = self.offsets + np.log(self.weights), np.ones(len(self.y))
        return replace(self, y=self.y * self.weights, weights=ones, offsets=offsets)

    @cached_property
    def size(self) -> float:
        return round(float(self.counts.sum()), 4)

    @cached_property
    def shares(self) -> np.ndarray:
        return self.counts / self.counts.sum()

    @cached_property
    def _mass(self) -> np.ndarray:
        return self.shares * self.weights / (self.shares @ self.weights)

    @cached_property
    def basis(self) -> np.ndarray:
        """Gives columns that span the same space as x and are orthonormal over the observations."""
        root = np.sqrt(self._mass)[:, None]
        scaled = self.x * root
        lengths = np.linalg.norm(scaled, axis=0)
        u, singular, _ = np.linalg.svd(scaled / np.where(lengths, lengths, 1), full_matrices=False)
        return u[:, singular > 1e-9] / root

    @property
    def rank(self) -> int:
        return self.basis.shape[1]

    @property
    def redundant(self) -> int:
        return self.x.shape[1] - self.rank

    @property
    def has_intercept(self) -> bool:
        return bool(np.abs(self.project(np.ones(len(self.y))) - 1).max() < 1e-6)

    def project(self, values: np.ndarray) -> np.ndarray:
        return self.basis @ (self.basis.T @ (self._mass * values))

    def one_outcome_a_row(self) -> Self:
        """Rewrites a binomial model's rows so that every response is 0 or 1.

        A row with 3 events in 10 trials becomes a 1 with count 3 and a 0 with count 7. In any
        model, rows with a count or weight of 0 are dropped.
        """
        y, counts, rows = self.y, self.counts, np.arange(len(self.y))
        if self.binomial:
            events = np.nan_to_num(y) * counts
            y, rows = np.repeat([1.0, 0.0], len(y)), np.tile(rows, 2)
            counts = np.r_[events, counts - events]
        kept = (counts > 1e-9) & (self.weights[rows] > 0)
        return replace(self.of_rows(rows[kept]), y=y[kept], counts=counts[kept])

    def of_rows(self, rows: np.ndarray) -> Self:
        """Returns the design restricted to `rows`, which are given as positions or as a mask."""
        by_row = ("y", "x", "counts", "weights", "offsets")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_row})

    @cached_property
    def spread(self) -> float:
        return float(np.sqrt(self.shares @ (self.y - self.shares @ self.y) ** 2)) or 1.0

    @cached_property
    def fingerprints(self) -> np.ndarray:
        """Gives each row a number that stays the same however the model's columns are coded.

        It mixes the row's response, weight, fitted value and leverage, with arbitrary multipliers.
        """
        leverage = (self.basis**2).sum(axis=1) / max(self.rank, 1)
        fitted = self.project(self.y) / self.spread
        return self._weighted_response + 0.7549 * fitted + 0.5698 * leverage

    @cached_property
    def _weighted_response(self) -> np.ndarray:
        return self.y / self.spread + 0.4302 * self.weights / (self.shares @ self.weights)

    def same_response(self, other: "Design") -> bool:
        """True if both designs have the same response values with the same frequencies."""
        if self.size != other.size:
            return False
        return distance(self.y, self.shares, other.y, other.shares) < TOLERANCE * self.spread

    def same_weights(self, other: "Design") -> bool:
        mine, theirs = self._weighted_response, other._weighted_response
        return distance(mine, self.shares, theirs, other.shares) < 10 * TOLERANCE

    def same_span(self, other: "Design") -> bool:
        return (
            self.rank == other.rank
            and self.same_response(other)
            and distance(self.fingerprints, self.shares, other.fingerprints, other.shares)
            < 10 * TOLERANCE
        )

    def same_offsets(self, other: "Design") -> bool:
        """True if both designs pair the same offsets with the same response values."""
        mine, theirs = (
            each.y / each.spread + 0.6180 * (each.offsets - each.shares @ each.offsets)
            for each in (self, other)
        )
        return distance(mine, self.shares, theirs, other.shares) < OFFSET_TOLERANCE

    def same_family(self, other: "Design") -> bool:
        # An `alpha` that was estimated first may be typed in to three figures.
        return self.family == other.family and abs(self.shape - other.shape) <= 0.01 * other.shape

    def same_model(self, other: "Design") -> bool:
        if not self.same_family(other) or self.redundant != other.redundant:
            return False
        one, other = self.as_counts, other.as_counts
        if not one.same_span(other):
            return False
        mine, theirs = (each.fingerprints + each._centred_offsets for each in (one, other))
        return distance(mine, one.shares, theirs, other.shares) < OFFSET_TOLERANCE

    def same_errors(self, other: "Design") -> bool:
        """True if two fits of one model have the same standard errors, to about 3 digits."""
        if self.variances is None or other.variances is None or self.redundant:
            return self.errors == other.errors
        mine, theirs = self.variances[-self.rank :], other.variances[-self.rank :]
        return bool(np.allclose(mine, theirs, rtol=1e-3, atol=1e-6 * theirs.max()))

    def same_fit(self, other: "Design") -> bool:
        """True if two fits of one model have linear predictors within 0.1 standard errors."""
        if self.params is None or other.params is None or other.variances is None:
            return self.params is not None
        error, one, other = np.sqrt(other.variances.mean()), self.as_counts, other.as_counts
        mine, theirs = (each.x @ each.params + each.offsets for each in (one, other))
        gap = distance(mine, one.shares, theirs, other.shares)
        return bool(gap <= 0.1 * error + OFFSET_TOLERANCE)

    def variances_of(self, covariance: np.ndarray) -> np.ndarray:
        """Returns the eigenvalues of the fitted values' covariance matrix.

        `covariance` is that of the coefficients. The eigenvalues stay the same however the columns
        are coded, so two fits' standard errors can be compared.
        """
        root: Any = np.linalg.qr(self.x * np.sqrt(self.shares)[:, None], mode="r")
        return np.linalg.eigvalsh(root @ covariance @ root.T)

    def indicators_lacking(self, other: "Design") -> list[str]:
        """Names the indicator columns of `other` that this design lacks, as when the same model is
        fitted with another reference level.

        If `other` has indicators that its formula made from a factor, such as `Sex[T.M]`, only
        those and the intercept are looked for.
        """

        def has(column: np.ndarray) -> bool:
            theirs = other.fingerprints + column
            gaps = (
                distance(self.fingerprints + x, self.shares, theirs, other.shares) for x in self.x.T
            )
            return any(gap < 10 * TOLERANCE for gap in gaps)

        columns = zip(other.names, other.x.T, strict=True)
        coded = {name: x for name, x in columns if np.isin(x, (-1, 0, 1)).all()}
        of_factors = {name: x for name, x in coded.items() if name.endswith("]")}
        ones = {name: x for name, x in coded.items() if not np.ptp(x)}
        wanted = (of_factors or coded) | ones
        return [name for name, column in wanted.items() if not has(column)]

    def transforms_lacking(self, other: "Design") -> list[str]:
        """Names the transformed columns of `other`, such as `np.log(x)`, that this design lacks.

        For example, it may have `np.log10(x)` instead.
        """

        def has(column: np.ndarray) -> bool:
            gaps = (distance(x, self.shares, column, other.shares) for x in self.x.T)
            return any(gap <= SCALE_TOLERANCE * column.std() for gap in gaps)

        columns = zip(other.names, other.x.T, strict=True)
        scaled = ((name, x) for name, x in columns if not np.isin(x, (0, 1)).all())
        return [name for name, x in scaled if _TRANSFORMED.fullmatch(name) and not has(x)]


def distance(a: np.ndarray, a_shares: np.ndarray, b: np.ndarray, b_shares: np.ndarray) -> float:
    """Returns the earth mover's distance between two weighted sets of values."""
    values = np.concatenate([a, b])
    order = np.argsort(values)
    surplus = np.cumsum(np.concatenate([a_shares, -b_shares])[order])
    return float(np.abs(surplus[:-1]) @ np.diff(values[order]))


def family_of(model: Any) -> str | None:
    """Names a statsmodels model's family and link, or returns None if it is not a GLM."""
    estimator = type(model).__name__
    if estimator == "GLM":
        return name_of(model.family)
    return LINEAR if estimator == "GLS" and np.ndim(model.sigma) < 2 else ESTIMATORS.get(estimator)


def design_of(model: Any) -> Design:
    """Builds the Design of a statsmodels model, keeping its rows in order."""
    y = np.asarray(model.endog, dtype=float).reshape(len(model.exog))
    estimator = type(model).__name__
    family = family_of(model) or estimator[:40]
    counts = weights = np.ones(len(y))
    offsets = np.zeros(len(y))
    # Every model keeps the weights and offsets that it is given, but only some use them.
    if estimator in ("GLM", "Logit", "Probit", "Poisson"):
        for name in ("offset", "exposure"):  # the exposure is kept as its log
            if (offset := getattr(model, name, None)) is not None:
                offsets = offsets + np.asarray(offset, dtype=float)
    if estimator == "WLS":
        weights = weights * model.weights
    elif estimator == "GLS" and np.ndim(model.sigma) == 1:
        weights = 1 / model.sigma
    elif estimator == "GLM":
        counts = counts * model.freq_weights
        if family.startswith("binomial"):
            counts = counts * model.var_weights * model.n_trials
        else:
            weights = weights * model.var_weights
    return Design(
        family,
        y,
        np.asarray(model.exog, dtype=float),
        np.asarray(counts),
        np.asarray(weights),
        offsets,
        shape=shape_of(model.family) if estimator == "GLM" else 0.0,
        response=str(model.endog_names)[:100],
        names=tuple(str(name)[:100] for name in model.exog_names[: model.exog.shape[1]]),
    )


def read_design(evidence: Any) -> Design:
    """Builds a Design from a model's captured JSON, which is untrusted. Raises if it is damaged."""
    rows, width = len(evidence["y"]), len(evidence["names"])
    if not (0 < width <= MAX_COLUMNS and 0 < rows * width <= MAX_CELLS):
        raise ValueError("too few or too many cells")
    counts, labels = numbers_of(evidence["counts"], rows), evidence.get("labels", [])
    weights = (
        np.ones(rows) if evidence["weights"] is None else numbers_of(evidence["weights"], rows)
    )
    variances = evidence.get("variances")
    if min(counts.min(), weights.min()) < 1e-30:
        raise ValueError("counts and weights must be positive")
    return Design(
        span_text(evidence["family"]),
        numbers_of(evidence["y"], rows),
        numbers_of(evidence["columns"], width, rows).T,
        counts,
        weights,
        numbers_of(evidence["offset"], rows) if evidence["offset"] else np.zeros(rows),
        response=span_text(evidence["response"]),
        names=tuple(span_text(name) for name in evidence["names"]),
        params=None if evidence["params"] is None else numbers_of(evidence["params"], width),
        # Stored evidence may lack the fields below.
        shape=finite(evidence.get("shape", 0)),
        variances=numbers_of(variances, min(rows, width)) if variances else None,
        errors=span_text(evidence.get("errors", CLASSICAL)),
        use_t=None if evidence.get("use_t") is None else bool(evidence["use_t"]),
        labels=tuple(numbers_of(labels, len(labels))),
    )


def same_model_evidence(a: Any, b: Any) -> bool:
    """True if two models captured as JSON are the same, in any order of rows and columns."""
    first, second = read_design(a), read_design(b)
    is_same = sorted(first.names) == sorted(second.names) and first.same_model(second)
    return is_same and first.same_errors(second)
