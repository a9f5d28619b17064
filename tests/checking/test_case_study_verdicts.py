"""The analyses of the cats and the menus: slips are named, and each costs once."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from homework_draws import draw_of, exercises_of
from judging import ROOT, judge_last
from refcell.checking.key import Key
from refcell.exercises.exercise_set import read_chapter

MEASURES = {
    "root-forgotten": lambda gaps: np.mean(gaps**2),
    "mean-absolute-gap": lambda gaps: np.mean(np.abs(gaps)),
    "sum-for-mean": np.linalg.norm,
    "sd-of-gaps": np.std,
}


@cache
def cats_key():
    return Key(read_chapter(ROOT, ROOT / "solutions/assumptions_and_intervals.py"))


@cache
def menus_key():
    return Key(exercises_of("hw-fastfood"), draw_of("hw-fastfood", "s2048"))


@pytest.mark.parametrize("rows", ["Bwt < 3.5", "Bwt > 0"])
def test_the_second_model_may_keep_the_rows_of_the_first(rows):
    key = cats_key()
    own = key.value("cats").query(rows)
    simple, by_sex = (smf.ols(f"Hwt ~ {terms}", own).fit() for terms in ("Bwt", "Bwt * Sex"))
    heaviest = {"female": 3.0, "male": own["Bwt"].max()}
    assert judge_last(key, light_simple=simple, light_by_sex=by_sex).credit == 1
    assert judge_last(key, light_by_sex=by_sex, light_heaviest=heaviest).credit == 1
    alone = judge_last(key, light_simple=key.answer("light_simple"), light_by_sex=by_sex)
    assert alone.mistake == "wrong-rows"


def test_the_other_tail_is_not_blamed_on_the_statistic():
    key = cats_key()
    answer = {"p": 1 - key.answer("light_slope_test")["p"], "evidence": False}
    assert judge_last(key, light_slope_test=answer).mistake == "wrong-tail"


@pytest.mark.parametrize("mistake", MEASURES)
def test_a_wrong_measure_of_distance_is_named_and_costs_once(mistake):
    key, measure = menus_key(), MEASURES[mistake]
    menus, lines = key.value("fastfood"), key.answer("chain_lines")
    heights = pd.DataFrame({name: a + b * menus["calories"] for name, (a, b) in lines.iterrows()})
    table = heights.apply(lambda one: heights.apply(lambda other: measure(one - other)))
    gaps = heights.apply(lambda one: measure(one - key.answer("overall_model").predict(menus)))
    typical = {"closest": gaps.idxmin(), "gap": gaps.min(), "largest_gap": gaps.max()}
    assert judge_last(key, line_gaps=table).mistake == mistake
    assert judge_last(key, line_gaps=table, typical=typical).credit == 1
    assert judge_last(key, line_gaps=key.answer("line_gaps"), typical=typical).mistake == mistake
