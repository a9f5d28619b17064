"""A fitted model, judged by its rows, response, family, weights, column space and rank."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from refcell.answers.evidence import Evidence
from refcell.answers.kind import Kind, Reference
from refcell.answers.model.design import FAMILY_NAMES, Design, read_design
from refcell.answers.model.diagnosis import first_difference
from refcell.answers.model.explanation import explain
from refcell.answers.model.screen import is_best_fit, screen_design
from refcell.answers.reading import sort_of
from refcell.answers.verdict import Malformed, Verdict
from refcell.errors import RefcellError, log


@dataclass(frozen=True)
class Model(Kind[Design]):
    """With `coding`, the indicator columns must be the reference solution's too."""

    coding: bool = False

    def instruction(self) -> str:
        return "Hand in the fitted model: the result of `.fit()`."

    def read(self, evidence: Evidence) -> Design:
        match evidence:
            case {"type": "model", "fitted": True}:
                return read_design(evidence)
            case {"type": "model", "fitted": False}:
                raise Malformed("model.not-fitted")
            case {"type": "other", "name": "method"}:
                raise Malformed("model.fit-not-called")
            case {"type": "other", "name": "Summary"}:
                raise Malformed("model.summary")
            case {"type": "named", "names": ["Intercept" | "const", *_]}:
                raise Malformed("model.params")
        raise Malformed("model.not-a-model", **sort_of(evidence))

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

    def diagnose(self, given: Design, reference: Reference) -> Verdict:
        return first_difference(given, reference)

    def describe(self, expected: Design) -> str:
        sort = FAMILY_NAMES.get(expected.family, expected.family)
        params = np.empty(0) if expected.params is None else expected.params
        terms = ", ".join(f"{n} {b:.5g}" for n, b in zip(expected.names, params, strict=False))
        return f"{expected.response}, {sort}, n = {expected.size:,.0f}: {terms}"

    def value(self, given: Design) -> Any:
        from refcell.answers.model.rebuild import refitted

        return refitted(given)

    def rebuild_right_answer(self, given: Design, reference: Reference[Design]) -> list[Any]:
        right = reference.reading
        if given.errors == right.errors and given.use_t in (None, right.use_t):
            return [reference.answer]
        from refcell.answers.model.rebuild import with_own_errors

        return with_own_errors(given, reference.answer)

    def rebuild_answer(self, given: Design, reference: Reference[Design]) -> list[Any]:
        from patsy import PatsyError

        from refcell.answers.model.rebuild import stand_ins  # statsmodels is slow to import

        explanation = explain(given, reference)
        try:
            return stand_ins(given, explanation, reference.answer.model) if explanation else []
        except (ArithmeticError, ValueError, PatsyError):  # these rows do not allow a fit
            log.info("A mistaken model could not be refitted", exc_info=True)
            return []
