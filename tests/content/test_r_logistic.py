"""Chapter 10's fits and solutions against R, and the appendix's traps and translations."""

import re

import numpy as np
import pandas as pd
import pytest

from against_r import ROOT, chapter_key, close, mistaken, r_figures
from chapter_values import chapter_values

R = r_figures("logistic")
R_NAMES = {
    "Intercept": "(Intercept)",
    "C(race)[T.2]": "raceblack",
    "C(race)[T.3]": "raceother",
}


def r_name(term):
    plain = re.sub(r"\[T\.(\w+)\]", r"\1", term).replace("status", "marital_status")
    return R_NAMES.get(term, plain)


def coefficient(fit, term):
    return [fit.params[term], fit.bse[term], fit.pvalues[term]]


def lr_row(r):
    return {"statistic": r["chisq"], "df": r["df"], "p": r["p"]}


@pytest.fixture(scope="module")
def key():
    return chapter_key("logistic_real_data")


@pytest.fixture(scope="module")
def chapter(key):
    return {**chapter_values("10-logistic-real-data"), "birth_logit": key.answer("birth_logit")}


@pytest.fixture(scope="module")
def appendix():
    return chapter_values("11-appendix")


@pytest.mark.parametrize("name", R["fits"])
def test_a_fit_and_its_odds_ratios(chapter, name):
    fit, r = chapter[name], R["fits"][name]
    assert [fit.nobs, fit.llf] == close([r["n"], r["log_lik"]])
    coefficients = {r_name(term): coefficient(fit, term) for term in fit.params.index}
    assert coefficients == {term: close(row) for term, row in r["coef"].items()}
    table = chapter["odds_ratios"](fit)[["odds_ratio", "low", "high"]]
    ratios = {r_name(term): list(row) for term, row in table.iterrows()}
    assert ratios == {term: close(row) for term, row in r["odds_ratios"].items()}


def test_likelihood_ratio_tests(chapter, key):
    berkeley = R["fits"]["adjusted_fit"]["lr_tests"]
    assert dict(chapter["department_test"]) == close(lr_row(berkeley["Dept"]))
    assert dict(chapter["interaction_test"]) == close(lr_row(R["interaction"]))
    assert key.answer("gender_lr_test") == close(lr_row(berkeley["Gender"]))
    age = chapter["lr_test"](chapter["status_fit"], chapter["age_fit"])
    assert dict(age) == close(lr_row(R["fits"]["age_fit"]["lr_tests"]["age"]))


def test_the_wrong_tests_of_gender(key):
    alone = lr_row(R["fits"]["crude_fit"]["lr_tests"]["Gender"])
    assert mistaken(key, "gender_lr_test", "not-adjusted") == close(alone)
    wald = mistaken(key, "gender_lr_test", "wald-for-likelihood-ratio")
    assert wald["statistic"] == close(R["gender_wald_chisq"])


def test_a_contrast_by_hand_by_t_test_and_by_refitting(chapter):
    r = R["e_against_c"]
    interval = close([r["or_lower"], r["or_upper"]])
    assert [chapter["difference"], chapter["se_right"]] == close([r["estimate"], r["se"]])
    assert list(np.exp(chapter["contrast"].conf_int()[0])) == interval
    refitted = chapter["from_c"].conf_int().loc["C(Dept, Treatment('C'))[T.E]"]
    assert list(np.exp(refitted)) == interval


def test_women_against_men_in_each_department(chapter, key):
    for name, r in R["female_within_dept"].items():
        assert coefficient(chapter["fits"][f"Department {name}"], "Gender[T.Female]") == close(r)
    assert np.log(key.answer("women_in_department_e")) == close(R["female_within_dept"]["E"][0])


@pytest.mark.parametrize(
    ("name", "pair"), [("department_e_interval", ["E", "A"]), ("b_versus_d_interval", ["B", "D"])]
)
def test_department_intervals_agree_with_the_two_by_two_table(chapter, key, name, pair):
    applicants = chapter["applicants"]
    table = pd.crosstab(applicants["Dept"], applicants["Admit"]).loc[pair].to_numpy()
    expected = chapter["sm"].stats.Table2x2(table).oddsratio_confint()
    assert key.answer(name) == close(expected)


def test_smoking_solutions(key):
    b = {term: row[0] for term, row in R["fits"]["age_fit"]["coef"].items()}
    assert key.answer("decade_odds_ratio") == close(np.exp(10 * b["age"]))
    odds = np.exp(b["(Intercept)"] + b["marital_statusSingle"] + 30 * b["age"])
    assert key.answer("single_smoker_at_thirty") == close(odds / (1 + odds))


def test_birth_weight_solutions(key):
    r, birth = R["fits"]["birth_logit"], R["birth"]
    assert key.answer("birth_race_test") == close(r["lr_tests"]["race"]["p"])
    assert mistaken(key, "birth_race_test", "not-adjusted") == close(birth["race_alone_p"])
    wald = mistaken(key, "birth_race_test", "wald-for-likelihood-ratio")
    assert wald == close(birth["race_wald_p"])
    assert key.answer("birth_race_ratios") == close(
        {
            "black_vs_white": r["odds_ratios"]["raceblack"][0],
            "other_vs_black": birth["other_against_black"],
        }
    )
    mothers = pd.DataFrame(birth["probabilities"])
    mothers["race"] = mothers["race"].map({"white": 1, "black": 2, "other": 3})
    assert list(key.answer("birth_logit").predict(mothers)) == close(list(mothers["p"]))
    assert key.answer("birth_probability") == close(mothers.query("race == smoke == 1")["p"].item())


def test_the_appendix_traps_still_bite(appendix):
    assert appendix["cars_used"] == [59, 93]
    assert appendix["cars_left"] == [54, 82, 93]
    assert appendix["cats_terms"][1] == "Sex[T.M]"
    assert appendix["sex_p"][1] < 1e-12 < 0.78 < appendix["sex_p"][2]
    assert list(np.sign(appendix["age_slopes"])) == [1, 1, -1]
    assert [X.shape[1] - np.linalg.matrix_rank(X) for X in appendix["designs"]] == [1, 0]
    women = R["fits"]["crude_fit"]["coef"]["GenderFemale"][0]
    assert list(appendix["gender_shifts"]) == close([women, -women])
    assert appendix["honoured"].params["Gender[T.Female]"] == close(women)
    assert list(appendix["ignored"].params) == pytest.approx([0, 0])


def test_the_appendix_quotes_r_s_intervals(appendix):
    wald = R["fits"]["birth_logit"]["odds_ratios"]["raceblack"][1:]
    assert list(appendix["wald_interval"]) == close(wald)
    assert "{:.3f} to {:.3f}".format(*R["birth"]["black_profile_interval"]) in appendix_source()


def appendix_source():
    return (ROOT / "notebooks" / "sources" / "11-appendix.md").read_text(encoding="utf-8")


def test_every_python_phrase_in_the_appendix_runs(appendix):
    rng = np.random.default_rng(0)
    d = pd.DataFrame({"x": np.tile([1.0, 2, 3, 4], 15), "g": pd.Categorical([*"ABC"] * 20), "w": 1})
    d["y"] = rng.uniform(0.1, 0.9, len(d))
    d["MPG.highway"] = d["y"]
    ols = appendix["smf"].ols
    small, big = ols("y ~ x", d).fit(), ols("y ~ x + g", d).fit()
    names = {**appendix, "d": d, "new": d.head(), "small": small, "big": big, "fit": big}
    phrases = re.findall(r"^\| [^|`]+ \| `.+` \| `(.+)` \|$", appendix_source(), re.MULTILINE)
    phrases.remove("g[T.B]")  # a name, not code
    assert len(phrases) > 30
    for phrase in phrases:
        result = eval(phrase, names)
        if isinstance(result, str):
            assert ols(result, d).fit().nobs == len(d)
