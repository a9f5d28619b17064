"""Names the first way in which a model differs from the reference, without giving that away."""

import numpy as np

from refcell.answers.kind import Reference, wrong
from refcell.answers.model.design import LINEAR, LOGISTIC, Design
from refcell.answers.model.explanation import ModelExplanation, explain
from refcell.answers.model.rows import Cause
from refcell.answers.model.screen import screen_design
from refcell.answers.model.terms import Term, columns_named, in_order
from refcell.answers.verdict import Verdict

_ROWS = {
    Cause.NO_FILTER: "That is the whole data set, but the question is about part of it. Choose "
    "the rows first, and fit to those.",
    Cause.FULL_DATA: "They come from the full data set, but this assignment gives you a sample "
    "of your own. Use the data frame that the notebook made for you, and do not load it again.",
    Cause.DROPNA: "Those are the rows that `dropna()` leaves, but it also drops rows whose gaps "
    "are in columns that the model never uses.",
    Cause.BOUNDARY: "The difference is at the edge of your filter. Check the limit, and whether "
    "the rows exactly on it belong: `<` and `<=` keep different rows.",
}


def first_difference(given: Design, reference: Reference) -> Verdict:
    right: Design = reference.reading
    if given.family != right.family:
        return _family(given, right)
    explanation = explain(given, reference)
    return (
        _rows(given, right, explanation, reference)
        or _response(given, right, explanation, reference)
        or screen_design(given)
        or _weights(given, right)
        or _coding(given, right, reference)
        or _terms(given, right, explanation)
    )


def _family(given: Design, right: Design) -> Verdict:
    if right.family == LOGISTIC and given.family == LINEAR:
        message = (
            "This is a linear model, but the response is an event that happens or does not, so "
            "model its log odds. (`glm` fits a linear model unless you give it a `family`.)"
        )
    elif right.binomial and given.binomial:
        link = given.family.removeprefix("binomial ")
        message = f"The family is right, but the question does not ask for a `{link}` link."
    else:
        sort = {LINEAR: "least-squares", LOGISTIC: "logistic"}.get(given.family)
        message = (
            f"This is a {sort or f'`{given.family}`'} model, which is not the sort that the "
            "question asks for. Check which function fits it, and with what family and link."
        )
    return wrong(message, "wrong-family")


def _rows(
    given: Design, right: Design, explanation: ModelExplanation | None, reference: Reference
) -> Verdict | None:
    cause = explanation.cause if explanation else None
    if cause is None and given.size == right.size:
        return None
    uses = f"Your model uses {given.size:,.0f} rows"
    if (
        cause is Cause.COUNTS_IGNORED
        and _is_tabulated(right, reference)
        or (
            cause is None
            and given.size < right.size
            and _is_tabulated(right, reference, given.size)
        )
    ):
        return wrong(
            f"{uses} and counts each once, but a row of this table stands for many cases. Give "
            "the counts to `smf.glm` as `freq_weights` (`logit` ignores them), or repeat each "
            "row as often as its count.",
            "counts-ignored",
        )
    if cause in _ROWS:
        return wrong(f"{uses}. {_ROWS[cause]}", "wrong-rows")
    if given.size == right.size:
        return wrong(f"{uses}: the right number, but not the right rows.", "wrong-rows")
    amount = "more" if given.size > right.size else "fewer"
    return wrong(
        f"{uses}, which is {amount} than the question is about. Check how you chose them, and "
        "whether missing values lost you any.",
        "wrong-rows",
    )


def _is_tabulated(right: Design, reference: Reference, at_most: float = 0) -> bool:
    """Whether the reference counts more cases than its data has rows, and those `at_most`."""
    lengths = [len(data) for data in reference.givens.values() if hasattr(data, "columns")]
    longest = max(lengths, default=len(reference.answer.model.endog))
    return at_most <= longest < right.size


def _response(
    given: Design, right: Design, explanation: ModelExplanation | None, reference: Reference
) -> Verdict | None:
    if explanation and explanation.flipped:
        return wrong(
            "Your model is for the opposite event, so every coefficient has the wrong sign. Make "
            "a column that is 1 for the event in the question and 0 otherwise: given text or "
            "True and False, `glm` models whichever level comes first.",
            "event-flipped",
        )
    if explanation and explanation.response is None:
        return None
    own = columns_named(right.response, reference.answer.model.data.frame)
    if explanation and explanation.response in own or not explanation and _same_ranks(given, right):
        message = (
            "Your response is the right variable on the wrong scale. Check whether the question "
            "transforms it, and how."
        )
    elif explanation:
        message = (
            f"Your model predicts `{explanation.response}`, which is not the response in the "
            "question. The response goes on the left of `~`, and first in `sm.OLS(y, X)`."
        )
    elif given.response == right.response:
        return wrong(
            f"Your model has the right number of rows, but their `{given.response}` values are "
            "not those of the question's data. Check which rows you kept, and that no earlier "
            "cell has changed the data.",
            "wrong-rows",
        )
    else:
        message = (
            f"The values of your response, `{given.response}`, are not those that the question "
            "is about. Check the variable, its scale and the rows."
        )
    return wrong(message, "wrong-response")


def _same_ranks(given: Design, right: Design) -> bool:
    """Whether the responses have the same run of ties, as a change of scale leaves them."""
    mine, theirs = (
        np.bincount(np.unique(design.y, return_inverse=True)[1], design.counts)
        for design in (given, right)
    )
    telling = len(theirs) > 2 and np.ptp(theirs) > 0 and np.isin(given.y, right.y).mean() < 0.5
    return bool(telling) and (np.array_equal(mine, theirs) or np.array_equal(mine[::-1], theirs))


def _weights(given: Design, right: Design) -> Verdict | None:
    if given.offset != right.offset:
        has = "has an offset that the question does not ask for"
        return wrong(f"Your model {has if given.offset else 'lacks an offset'}.", "wrong-offset")
    if right.weighted and not given.weighted:
        message = "Your fit gives every row the same weight. `ols` ignores `weights`: use `wls`."
    elif given.weighted and not right.weighted:
        message = "Your fit weights the rows, but the question treats them all alike."
    elif given.weighted and not given.same_weights(right):
        message = "The weights are not those in the question. A weight is 1 over a variance."
    else:
        return None
    return wrong(message, "wrong-weights")


def _coding(given: Design, right: Design, reference: Reference) -> Verdict | None:
    if not given.same_model(right):
        return None
    lacking = " ".join(name.partition("[")[0] for name in given.indicators_lacking(right))
    columns = columns_named(lacking, reference.answer.model.data.frame)
    return wrong(
        f"The fit is right, but {f'`{columns[0]}`' if columns else 'a factor'} is not coded as "
        "asked, so the coefficients answer other questions. Check the reference level: it is the "
        "one with no indicator of its own, beside an intercept.",
        "wrong-reference",
    )


def _terms(given: Design, right: Design, explanation: ModelExplanation | None) -> Verdict:
    if right.has_intercept and not given.has_intercept:
        return wrong(
            "Your model has no intercept. A formula has one unless you write `- 1` or `+ 0`; "
            "with arrays, add it yourself with `sm.add_constant`.",
            "no-intercept",
        )
    if explanation is None or explanation.terms is None or explanation.terms == explanation.wanted:
        sizes = {-1: "too few coefficients", 0: "the wrong predictors", 1: "too many coefficients"}
        trouble = sizes[int(np.sign(given.rank - right.rank))]
        return wrong(
            f"The rows and the response are right, but your model has {trouble}. Compare each "
            "term with the question, and check any column that you made yourself.",
            pattern=f"a model with {trouble}",
        )
    lacking, surplus = (
        in_order(terms)
        for terms in (
            explanation.wanted - explanation.terms,
            explanation.terms - explanation.wanted,
        )
    )
    return _recoded(lacking, surplus) or (_lacking(lacking[0]) if lacking else _surplus(surplus[0]))


def _recoded(lacking: list[Term], surplus: list[Term]) -> Verdict | None:
    """The right column, put into the model in the wrong form."""
    wanted = {v.column: v for term in lacking if len(term) == 1 for v in term}
    for used in (v for term in surplus if len(term) == 1 for v in term if v.column in wanted):
        name = used.column
        if wanted[name].factor and not used.factor:
            return wrong(
                f"Your model treats `{name}` as a number, which forces its levels on to one "
                "straight line. It is a factor, and needs indicators: `C()` makes them.",
                "factor-as-number",
            )
        if used.factor:
            return wrong(
                f"Your model treats `{name}` as a factor, with a coefficient for each value. "
                "Here it is a quantity, with a slope.",
                "number-as-factor",
            )
        return wrong(
            f"`{name}` is on the wrong scale. Check whether the question transforms it.",
            "predictor-scale",
        )
    return None


def _names(term: Term) -> list[str]:
    """Its columns in backticks, quantities before factors."""
    ordered = sorted(term, key=lambda v: (v.factor or len(np.unique(v.values)) == 2, v.column))
    return [f"`{variable.column}`" for variable in ordered]


def _lacking(term: Term) -> Verdict:
    first, *others = _names(term)
    if others:
        return wrong(
            f"In your model the effect of {first} is the same whatever {' and '.join(others)} "
            "may be, but the question lets it differ. An interaction is missing.",
            "interaction-missing",
        )
    return wrong(f"Your model lacks a term for {first} that the question needs.", "term-missing")


def _surplus(term: Term) -> Verdict:
    if not term:
        return wrong("Your model has an intercept, but the question asks for none.", "term-extra")
    first, *others = _names(term)
    if others:
        return wrong(
            f"Your model lets the effect of {first} depend on {' and '.join(others)}, an "
            "interaction that the question does not ask for.",
            "interaction-extra",
        )
    return wrong(
        f"Your model has a term in {first} that the question does not ask for.", "term-extra"
    )
