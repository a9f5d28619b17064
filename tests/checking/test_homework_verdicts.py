"""On the real exercises: a diagnosis is true, and follow-through accepts only sound work."""

from functools import cache

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from homework_draws import draw_of, exercises_of
from judging import ROOT, judge_last
from refcell.answers.verdict import Status
from refcell.checking.key import Key
from refcell.exercises.exercise_set import read_chapter


@cache
def key_of(name):
    return Key(exercises_of(name), draw_of(name, "s2048"))


@pytest.mark.parametrize(("statistic", "p"), [(500, 1e-20), (..., ...)])
def test_one_matching_count_names_no_mistake(statistic, p):
    answer = {"statistic": statistic, "df": 1, "p": p}
    verdict = judge_last(key_of("hw-logistic"), education_test=answer)
    assert set(verdict.mistakes) <= {"incomplete"}


def test_a_mistake_in_some_values_says_which():
    key = Key(read_chapter(ROOT, ROOT / "solutions/logistic_factors.py"))
    verdict = judge_last(key, five_level_coding={"indicators": 2, "ones": 1})
    assert verdict.mistake == "reference-has-indicator"
    assert [each.about for each in verdict.diagnoses if each.mistake] == [("ones",)]
    assert "`ones`: The reference has no indicator" in verdict.message


def test_a_slip_in_one_value_is_said_of_that_value_alone():
    key = key_of("hw-mtcars")
    at_zero = smf.ols("qsec ~ wt * vs", key.value("mtcars")).fit().bse["vs"]
    verdict = judge_last(key, local_gap=key.answer("local_gap") | {"se": at_zero})
    assert verdict.credit == 0.5
    assert [each.about for each in verdict.diagnoses if each.mistake] == [("se",)]


def test_two_different_slips_are_not_called_one():
    key = key_of("hw-cars93")
    reversed_shift = -key.answer("new_shifts")["intercept_shift"]
    kept = key.answer("lines_model").params[f"Horsepower:Type[T.{key.value('car_type')}]"]
    verdict = judge_last(key, new_shifts={"intercept_shift": reversed_shift, "slope_shift": kept})
    assert {each.about: each.mistake for each in verdict.diagnoses} == {
        ("intercept_shift",): "contrast-reversed",
        ("slope_shift",): "wrong-reference",
    }


@pytest.mark.parametrize("decimals", [3, 2])
@pytest.mark.parametrize("laid_out", [lambda t: t, lambda t: t.iloc[::-1, ::-1].reset_index()])
def test_a_rounded_table_is_followed(decimals, laid_out):
    key = key_of("hw-fastfood")
    lines = key.answer("chain_lines").round(decimals)
    intercept, slope = lines.loc[key.value("chain")]
    later = {
        "line_gaps": key.assuming({"chain_lines": lines}).answer("line_gaps").round(1),
        "meal_sodium": intercept + slope * key.value("meal_calories"),
    }
    for part, answer in later.items():
        assert judge_last(key, chain_lines=laid_out(lines), **{part: answer}).credit == 1
    # With no table to follow, only the rounding that was asked for is honest work by hand.
    assert (judge_last(key, line_gaps=later["line_gaps"]).credit == 1) == (decimals == 3)


def test_a_made_up_table_is_not_followed():
    key = key_of("hw-fastfood")
    lines = key.answer("chain_lines").assign(slope=np.arange(8.0))
    gaps = key.assuming({"chain_lines": lines}).answer("line_gaps")
    assert judge_last(key, chain_lines=lines, line_gaps=gaps).credit < 0.2


def f_test(larger, smaller):
    f, p, _ = larger.compare_f_test(smaller)
    return {"f": f, "p": p, "reject": p < 0.01}


def lr_test(larger, smaller):
    statistic, df = 2 * (larger.llf - smaller.llf), larger.df_model - smaller.df_model
    return {"statistic": statistic, "df": df, "p": stats.chi2.sf(statistic, df)}


def spreads(own, rival):
    better = "sex" if own.scale < rival.scale else "species"
    return {"sd_with_sex": own.scale**0.5, "sd_with_species": rival.scale**0.5, "better": better}


# The assignment, its model, the comparison, and the solution's formula for the other fit.
CARS = "hw-cars93", "parallel_model", "type_test", f_test, "Q('MPG.city') ~ Horsepower"
CYLINDERS = "hw-mtcars", "cylinder_model", "cylinder_test", f_test, "qsec ~ wt"
SMOKING = "hw-logistic", "smoking_model", "education_test", lr_test, "smokes ~ age"
CRABS = "hw-crabs", "log_model", "rival_factors", spreads, "np.log(RW) ~ np.log(CL) * sp"


@pytest.mark.parametrize(
    ("case", "own", "partner"),
    [
        (CARS, "Q('MPG.highway') ~ Horsepower + Type", "Q('MPG.highway') ~ Horsepower"),
        (CARS, "Q('MPG.city') ~ Type", "Q('MPG.city') ~ 1"),
        (CARS, "Q('MPG.city') ~ Horsepower * Type", "Q('MPG.city') ~ Horsepower"),
        (CYLINDERS, "qsec ~ wt + cyl", "qsec ~ wt"),
        (CYLINDERS, "qsec ~ wt + vs + C(cyl)", "qsec ~ wt + vs"),
        (CYLINDERS, "mpg ~ wt + C(cyl)", "mpg ~ wt"),
        (SMOKING, "smokes ~ highest_qualification", "smokes ~ 1"),
        (SMOKING, "smokes ~ highest_qualification + age + gender", "smokes ~ age + gender"),
        (SMOKING, "I(1 - smokes) ~ highest_qualification + age", "smokes ~ age"),
        (CRABS, "RW ~ np.log(CL) * sex", "RW ~ np.log(CL) * sp"),
        (CRABS, "np.log(RW) ~ np.log(CL) + sex", "np.log(RW) ~ np.log(CL) * sp"),
    ],
)
def test_a_mistaken_model_is_compared_only_with_its_like(case, own, partner):
    name, model, part, compare, fixed = case
    key = key_of(name)
    right = key.answer(model).model

    def verdict_beside(formula):
        build = smf.logit if name == "hw-logistic" else smf.ols
        first, second = (build(each, right.data.frame).fit(disp=False) for each in (own, formula))
        return judge_last(key, **{model: first, part: compare(first, second)})

    assert verdict_beside(partner).status is Status.RIGHT
    assert (verdict_beside(fixed).status is Status.RIGHT) == (fixed == partner)


def test_a_p_value_near_one_is_no_evidence_of_the_wrong_tail():
    key = key_of("hw-cats")
    verdict = judge_last(key, slope_test={"t": -41.3, "p": 1.0, "reject": False})
    assert (verdict.credit, verdict.mistakes) == (0, [])


def test_nearness_is_not_blamed_on_rounding():
    key = key_of("hw-crabs")
    nearly = {sex: np.multiply(ends, 1.0007) for sex, ends in key.answer("width_intervals").items()}
    verdict = judge_last(key, width_intervals=nearly)
    assert (verdict.mistakes, "round" in verdict.message) == ([], False)


def test_every_wrong_value_is_accounted_for():
    key = key_of("hw-crabs")
    model = key.answer("lines_model")
    answer = key.answer("raw_checks") | {
        "shapiro_p": 0.123456,
        "reset_p": sm.stats.linear_reset(model).pvalue,
    }
    verdict = judge_last(key, raw_checks=answer)
    said = {each.about: each.mistake for each in verdict.diagnoses if not each.is_praise}
    assert said == {("shapiro_p",): None, ("reset_p",): "chi-squared-version"}


@pytest.mark.parametrize("part", ["slope_test", "female_test"])
def test_a_slip_is_named_in_every_part_that_can_have_it(part):
    key = key_of("hw-cats")
    model = key.answer("simple_model" if part == "slope_test" else "sex_model")
    answer = {"t": model.tvalues["Bwt"], "p": model.pvalues["Bwt"], "reject": True}
    assert judge_last(key, **{part: answer}).mistake == "tested-against-zero"


def test_two_routes_to_one_value_are_both_described():
    key = key_of("hw-cats")
    right, se = key.answer("male_test"), key.answer("sex_model").bse["Bwt:Sex[T.M]"]
    answer = {"se": se, "t": right["t"] * right["se"] / se, "p": ...}
    message = judge_last(key, male_test=answer).message
    assert "alone" in message and "counts the covariance once" in message


def test_a_slope_in_other_units_is_not_called_a_percentage():
    key = key_of("hw-cars93")
    answer = key.answer("new_shifts")
    verdict = judge_last(key, new_shifts=answer | {"slope_shift": 100 * answer["slope_shift"]})
    assert verdict.mistakes == ["wrong-units"]


def test_pooled_levels_are_named_and_followed():
    key = key_of("hw-mtcars")
    pooled, line = (
        smf.ols(f, key.value("mtcars")).fit() for f in ("qsec ~ wt + I(cyl == 8)", "qsec ~ wt")
    )
    assert judge_last(key, cylinder_model=pooled).mistakes == ["levels-pooled"]
    assert judge_last(key, cylinder_model=pooled, cylinder_test=f_test(pooled, line)).credit == 1
