"""The reference solutions to the eight cats parts, and their named mistakes, against R."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from against_r import chapter_key, close, drawn_lines, last_verdict, mistaken, r_figures
from refcell.answers.capture import capture
from refcell.answers.verdict import Status
from refcell.checking.checker import Checker

R = r_figures("cats")


@pytest.fixture
def key():
    return chapter_key("assumptions_and_intervals")


def line_of(sex, lines):
    return {"intercept": lines[f"{sex}_intercept"], "slope": lines[f"{sex}_slope"]}


def test_a_one_line(key):
    assert key.answer("light_simple").nobs == R["a"]["n"]
    assert key.answer("light_line") == close(R["a"]["line"])
    assert mistaken(key, "light_line", "no-filter") == close(R["a"]["all_cats"])
    assert mistaken(key, "light_line", "strict-filter") == close(R["a"]["strict"])


@pytest.mark.parametrize(("part", "name"), [("b", "light_checks"), ("e", "light_by_sex_checks")])
def test_b_and_e_nothing_is_rejected_unless_the_filter_is_forgotten(key, part, name):
    assert key.answer(name) == close({**R[part]["checks"], "any_rejected": False})
    assert mistaken(key, name, "no-filter") == close({**R[part]["all_cats"], "any_rejected": True})


def test_b_testing_the_response(key):
    wrong = mistaken(key, "light_checks", "response-for-residuals")
    assert wrong["shapiro"] == close(R["b"]["shapiro_on_response"])


@pytest.mark.parametrize(
    ("name", "r", "tail", "other_tail", "evidence"),
    [
        ("light_slope_test", R["c"], "p_greater", "p_less", True),
        ("light_male_test", R["f"]["male"], "p_greater", "p_less", True),
        ("light_female_test", R["f"]["female"], "p_less", "p_greater", False),
    ],
)
def test_c_and_f_one_sided_tests(key, name, r, tail, other_tail, evidence):
    assert key.answer(name) == close({"p": r[tail], "evidence": evidence})
    assert mistaken(key, name, "two-sided")["p"] == close(r["p_two_sided"])
    assert mistaken(key, name, "wrong-tail")["p"] == close(r[other_tail])


def test_c_testing_against_zero(key):
    answer = {"p": R["c"]["p_against_zero"], "evidence": True}
    assert last_verdict(key, light_slope_test=answer).mistakes == [
        "tested-against-zero",
        "two-sided",
    ]


def test_d_two_lines(key):
    assert key.answer("light_by_sex").df_resid == R["d"]["df_resid"]
    assert line_of("female", key.answer("light_lines")) == close(R["d"]["F"])
    assert line_of("male", key.answer("light_lines")) == close(R["d"]["M"])


@pytest.mark.parametrize(
    ("mistake", "r_name"),
    [("reference-forgotten", "shifts"), ("no-filter", "all_cats"), ("strict-filter", "strict")],
)
def test_d_mistaken_male_lines(key, mistake, r_name):
    assert line_of("male", mistaken(key, "light_lines", mistake)) == close(R["d"][r_name])


def test_f_mistaken_male_tests(key):
    r = R["f"]
    t = (r["male"]["estimate"] - 3) / r["se_without_covariance"]
    dropped = mistaken(key, "light_male_test", "covariance-dropped")
    assert dropped["p"] == close(stats.t.sf(t, R["d"]["df_resid"]))
    shift = mistaken(key, "light_male_test", "shift-as-slope")
    assert shift["p"] == close(r["interaction_as_slope"])


@pytest.mark.parametrize(("sex", "evidence"), [("male", True), ("female", False)])
def test_f_a_regression_on_one_sex_is_right_too(key, sex, evidence):
    answer = {"p": R["f"][f"{sex}s_alone"], "evidence": evidence}
    assert last_verdict(key, **{f"light_{sex}_test": answer}).status is Status.RIGHT


def test_f_the_model_answer_quotes_the_female_interval(key):
    low, high = R["f"]["female"]["ci95"]
    assert f"{low:.2f} to {high:.2f}" in key.answer("light_slopes_explained")


def test_g_the_plot(key):
    ax = key.answer("light_plot")
    assert drawn_lines(ax) == {"Female": close(R["d"]["F"]), "Male": close(R["d"]["M"])}
    assert sum(len(points.get_offsets()) for points in ax.collections) == R["a"]["n"]
    ends = np.array([2.0, 3.5])
    wrong = Figure().subplots()
    for line in (R["d"]["F"], R["d"]["shifts"]):
        wrong.plot(ends, line["intercept"] + line["slope"] * ends)
    verdict = Checker(key).judge("light_plot", {"light_plot": capture(wrong)})
    assert verdict.mistake == "shift-as-slope"


def test_h_ranges_intervals_and_leverage(key):
    female, male = R["h"]["F"], R["h"]["M"]
    assert key.answer("light_heaviest") == {"female": female["heaviest"], "male": male["heaviest"]}
    assert key.answer("light_male_interval") == close(male["pi95"])
    assert mistaken(key, "light_male_interval", "confidence-interval") == close(male["ci95"])
    assert mistaken(key, "light_male_interval", "reference-group") == close(female["pi95"])
    leverages = f"{female['leverage']:.2f}, against at most {female['max_leverage_in_group']:.2f}"
    assert leverages in key.answer("light_extrapolation")
