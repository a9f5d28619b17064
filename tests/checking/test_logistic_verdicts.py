"""Wrong answers to the chapters on logistic regression, typed as a reader would type them."""

from functools import cache
from math import exp, log

import pytest

from judging import ROOT, judge_last
from refcell.checking.key import Key
from refcell.exercises.exercise_set import read_chapter


@cache
def key_of(chapter):
    return Key(read_chapter(ROOT, ROOT / f"solutions/{chapter}.py"))


def from_odds(odds):
    return {"odds": round(odds, 4), "probability": round(odds / (1 + odds), 4)}


@pytest.mark.parametrize(
    ("name", "answer", "mistakes", "credit"),
    [
        ("level_c_probability", {"log_odds": -1.0, "probability": 0.2689}, ["shift-forgotten"], 0),
        (
            "level_c_probability",
            {"log_odds": -1.0, "probability": 0.2315},
            ["shift-forgotten"],
            0.5,
        ),
        ("appeal_probability", 0.4, ["odds-for-probability"], 0),
        ("c_versus_b_ratio", 2, [], 0),
    ],
)
def test_another_method_is_not_taken_for_rounding(name, answer, mistakes, credit):
    verdict = judge_last(key_of("logistic_factors"), **{name: answer})
    assert (verdict.mistakes, verdict.credit) == (mistakes, credit)
    assert "digits" not in verdict.message


@pytest.mark.parametrize(
    ("name", "answer", "mistake"),
    [
        ("renewal_log_odds", 0.619, "event-flipped"),
        ("reminder_probability", 0.375, "probability-as-odds"),
        ("reminder_probability", 0.5588, "event-flipped"),
        ("digital_level", from_odds(0.25 * exp(3)), "log-left-out"),
        ("digital_level", from_odds(0.25 + log(3)), "term-added-to-odds"),
        ("level_b_at_two", from_odds(0.25 * 2 + 0.6), "term-added-to-odds"),
    ],
)
def test_a_slip_by_hand_is_named(name, answer, mistake):
    assert judge_last(key_of("logistic_factors"), **{name: answer}).mistakes == [mistake]


def test_a_gap_within_another_group_is_named():
    in_department_d = (131 / 244) / (138 / 279)
    verdict = judge_last(key_of("logistic_real_data"), women_in_department_e=in_department_d)
    assert verdict.mistake == "wrong-group" and "`Dept` is `D`" in verdict.message
