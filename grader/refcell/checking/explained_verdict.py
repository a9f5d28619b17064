"""Updates the general verdict on a wrong answer with the specific mistakes found to explain it."""

from dataclasses import replace

from refcell.answers.verdict import Diagnosis, Verdict, partly
from refcell.checking.explanation import Explainer, Explanation
from refcell.wording.message import entry

HALF = 0.5  # the credit for right steps that were rounded too soon
MOST_IF_WRONG = 0.95


def explained(verdict: Verdict, explanations: list[Explanation], explainer: Explainer) -> Verdict:
    """Returns a copy of a wrong answer's verdict in which `explanations`, the specific mistakes
    found, replace the more general diagnoses. The credit is adjusted to match.
    """
    if not explanations:
        return verdict
    credit, said = verdict.credit, list(verdict.diagnoses)
    covered = {name for each in explanations for name in each.names} >= set(explainer.wrong)
    for explanation in explanations:
        replaced = [
            each
            for each in said
            if each in verdict.diagnoses and _gives_way(each, explanation, covered)
        ]
        if not explanation.fit and all(each.mistake for each in replaced):
            continue  # the kind has named it already
        left = replaced or [d for d in said if d in verdict.diagnoses and not d.is_praise]
        at = said.index(left[0]) if left else len(said)
        said[at:] = [*explanation.diagnoses, *(d for d in said[at:] if d not in replaced)]
        if explanation.fit:
            credit += HALF * _halves_gained(replaced, explanation) / len(explainer.kinds)
    named = all(each.mistake or each.is_praise for each in said)
    pattern = None if named else verdict.pattern or "more than one slip fits"
    verdict = replace(verdict, diagnoses=tuple(said), pattern=pattern)
    return partly(min(max(round(credit, 9), 0), MOST_IF_WRONG), verdict)


def _gives_way(said: Diagnosis, explanation: Explanation, covered: bool) -> bool:
    """True if the specific mistake in `explanation` should replace the general diagnosis `said`.

    `covered` says whether every wrong value in the answer has been explained. Only then is a
    diagnosis of the whole answer replaced.
    """
    is_repeated = said.mistake in [each.mistake for each in explanation.diagnoses]
    if said.is_praise or entry(said.message.code).get("apart") and not is_repeated:
        return False
    return not set(said.about).isdisjoint(explanation.names) if said.about else covered


def _halves_gained(replaced: list[Diagnosis], explanation: Explanation) -> int:
    """Returns the change in how many of an answer's values earn half credit, when the mistake in
    `explanation` replaces the diagnoses `replaced`. The change may be negative.

    A value that is wrong from rounding too early earns half credit. One that is wrong from any
    other known mistake earns none, however close it is.
    """
    had = sum(bool(entry(each.message.code).get("half")) for each in replaced)
    is_rounding = [each.mistake for each in explanation.diagnoses] == ["rounded-early"]
    return (len(explanation.names) if is_rounding else 0) - had
