"""The six crabs parts as chapter 7 works them, and its exercises, against R."""

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from against_r import chapter_key, close, last_verdict, mistaken, r_figures
from chapter_values import chapter_values
from refcell.answers.verdict import Status

R = r_figures("crabs")


@pytest.fixture
def chapter():
    return chapter_values("07-crabs")


@pytest.fixture
def key():
    return chapter_key("crabs")


def rows(table):
    return {name: close(list(row)) for name, row in table.iterrows()}


def test_a_the_interaction_is_needed(chapter, key):
    assert list(chapter["comparison"].loc[1, ["F", "Pr(>F)"]]) == close([R["a"]["F"], R["a"]["p"]])
    # R counts the variance as a parameter, so only differences in AIC agree.
    assert chapter["additive"].aic - chapter["interaction"].aic == close(R["a"]["aic_gain"])
    assert mistaken(key, "frontal_interaction_p", "wrong-response") == close(R["a"]["p"])


@pytest.mark.parametrize("species", ["Blue", "Orange"])
def test_b_the_lines(chapter, species):
    assert dict(chapter["crab_lines"].loc[species]) == close(R["b"][species])


def test_c_the_gap_at_zero_and_at_the_mean(chapter, key):
    for model in ["interaction", "additive"]:
        fit, r = chapter[model], R["c"][model]
        assert fit.params["sp[T.O]"] == close(r["estimate"])
        assert fit.pvalues["sp[T.O]"] == close(r["p_two_sided"])
    gap = chapter["gap_at_mean"]
    assert {"estimate": gap.effect.item(), "se": gap.sd.item()} == close(R["c"]["at_mean"])
    at_zero = mistaken(key, "small_crab_gap", "gap-at-zero")
    assert list(at_zero) == close(R["c"]["interaction"]["ci95"])


def test_d_the_checks_before_and_after_each_repair(chapter):
    assert R["d"]["checks"] == rows(chapter["candidate_tests"])
    assert chapter["worst"] + 1 == R["d"]["worst_row"]
    assert chapter["repaired"].pvalues["CW:sp[T.O]"] == close(R["d"]["interaction_p_after"])


def test_d_box_cox_agrees_to_half_a_step_of_the_grid(chapter):
    plausible = chapter["plausible"]
    found = [plausible.min(), chapter["log_likelihood"].idxmax(), plausible.max()]
    assert found == pytest.approx(R["d"]["box_cox"], abs=0.01)


def test_d_without_the_shallow_crab(key):
    assert key.answer("shapiro_without_crab") == close(R["d"]["shapiro_without_183"])


@pytest.mark.parametrize(("power", "passes"), R["d"]["passes"].items())
def test_d_a_power_is_accepted_when_it_passes_in_r(key, power, passes):
    status = last_verdict(key, own_power=float(power)).status
    assert status is (Status.RIGHT if passes else Status.WRONG)


@pytest.mark.parametrize(
    ("power", "accepted"),
    [
        (0.66, True),
        (0.85, True),
        (0.86, False),
        (0.75, False),
        (0, False),
        (-1, False),
        (1e9, False),
    ],
)
def test_d_the_limits_of_the_choice(key, power, accepted):
    assert last_verdict(key, own_power=power).status is (Status.RIGHT if accepted else Status.WRONG)


def test_e_intervals_at_40_mm(chapter, key):
    r = R["e"]
    assert rows(chapter["depth_at_40"]) == {"Blue": r["Blue"], "Orange": r["Orange"]}
    assert mistaken(key, "one_blue_crab", "confidence-interval") == close(r["Blue"][1:])
    unrepaired = mistaken(key, "one_blue_crab", "unrepaired-model")
    assert unrepaired == close(r["unrepaired_blue_prediction"])


def test_e_an_interval_is_judged_by_the_learners_own_power(chapter, key):
    fit = smf.ols("I(BD**0.84) ~ CW * sp", data=chapter["crabs"]).fit()
    prediction = fit.get_prediction(pd.DataFrame({"CW": [30], "sp": ["O"]}))
    interval = prediction.conf_int(alpha=0.1)[0] ** (1 / 0.84)
    assert last_verdict(key, own_power=0.84, own_interval=interval).status is Status.RIGHT
    assert last_verdict(key, own_power=0.68, own_interval=interval).status is not Status.RIGHT
    left_transformed = last_verdict(key, own_power=0.84, own_interval=interval**0.84)
    assert left_transformed.mistake == "not-back-transformed"


def test_f_species_helps_more_than_sex(chapter, key):
    assert R["f"]["models"] == rows(chapter["scores"][["R-squared", "residual SD (mm)"]])
    assert key.answer("sex_after_species_p") == close(R["f"]["sex_after_species_p"])
    without_species = mistaken(key, "sex_after_species_p", "variable-left-out", variable="sp")
    assert without_species == close(R["f"]["sex_alone_p"])
