"""A fitted model, judged by its rows, response, family, weights, column space and rank."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from refcell.answers.evidence import Evidence
from refcell.answers.kind import Kind, Malformed, Reference
from refcell.answers.model.design import LINEAR, LOGISTIC, Design, read_design
from refcell.answers.model.diagnosis import first_difference
from refcell.answers.model.explanation import explain
from refcell.answers.model.screen import is_best_fit, screen_design
from refcell.answers.reading import sort_of
from refcell.answers.verdict import Verdict
from refcell.errors import RefcellError

_WHOLE = "Hand in the fitted model itself, which is what `.fit()` returns."


@dataclass(frozen=True)
class Model(Kind):
    """With `coding`, the indicator columns must be the reference solution's too."""

    coding: bool = False

    def instruction(self) -> str:
        return "Hand in the fitted model: the result of `.fit()`."

    def read(self, evidence: Evidence) -> Design:
        match evidence:
            case {"type": "model", "fitted": True}:
                return read_design(evidence)
            case {"type": "model", "fitted": False}:
                raise Malformed("This model is not fitted yet: add `.fit()`.", "not-fitted")
            case {"type": "other", "name": "method"}:
                raise Malformed(
                    "This is a method that has not been called. End with `.fit()`, brackets "
                    "included.",
                    "not-fitted",
                )
            case {"type": "other", "name": "Summary"}:
                raise Malformed(f"This is the model's summary. {_WHOLE}", "summary-for-model")
            case {"type": "named", "names": ["Intercept" | "const", *_]}:
                raise Malformed(f"These are only the coefficients. {_WHOLE}", "params-for-model")
        raise Malformed(f"This is {sort_of(evidence)}, not a statsmodels model. {_WHOLE}")

    def expect(self, answer: Any) -> Design:
        design = super().expect(answer)
        if not hasattr(answer.model, "formula"):
            raise RefcellError("a model must be fitted with a formula, as in `smf.ols(...)`")
        return design

    def matches(self, given: Design, expected: Design) -> bool:
        if not given.same_model(expected) or is_best_fit(expected) and not is_best_fit(given):
            return False
        return not (self.coding and given.indicators_lacking(expected))

    def screen(self, given: Design) -> Verdict | None:
        return screen_design(given)

    def assess(self, given: Design, reference: Reference) -> Verdict:
        return self.diagnose(given, reference)  # lost rows come before the empty column they leave

    def diagnose(self, given: Design, reference: Reference) -> Verdict:
        return first_difference(given, reference)

    def describe(self, expected: Design) -> str:
        sort = {LINEAR: "least squares", LOGISTIC: "logistic"}.get(expected.family, expected.family)
        params = np.empty(0) if expected.params is None else expected.params
        terms = ", ".join(f"{n} {b:.5g}" for n, b in zip(expected.names, params, strict=False))
        return f"{expected.response}, {sort}, n = {expected.size:,.0f}: {terms}"

    def value(self, given: Design) -> Any:
        from refcell.answers.model.rebuild import refitted

        return refitted(given)

    def revivals(self, given: Design, reference: Reference, verdict: Verdict) -> list[Any]:
        from refcell.answers.model.rebuild import stand_ins  # statsmodels is slow to import

        explanation = explain(given, reference)
        return stand_ins(given, explanation, reference.answer.model) if explanation else []
