"""The reference solutions to the five Cars93 parts, against R."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

from against_r import last_verdict, mistaken
from chapter_values import chapter_values
from refcell.answers.capture import capture
from refcell.answers.verdict import Status
from refcell.checking.checker import Checker
from refcell.checking.key import Key
from refcell.exercises.exercise_set import read_chapter

ROOT = Path(__file__).parents[2]
R = json.loads((Path(__file__).parent / "figures" / "r_cars93.json").read_text())


@pytest.fixture(scope="module")
def key():
    return Key(read_chapter(ROOT, ROOT / "solutions" / "a_line_for_each_level.py"))


def close(expected):
    return pytest.approx(expected, rel=1e-6, abs=0)


def test_a_the_line_for_large_cars(key):
    r = R["a"]
    expected = {"intercept": r["intercept"], "slope": r["slope"], "mpg": r["prediction"]}
    assert key.answer("large_line") == close(expected)


@pytest.mark.parametrize(
    ("mistake", "slip", "r_name"),
    [
        ("shift-forgotten", "reference-group", "compact_line"),
        ("slope-shift-forgotten", "slope-shift-forgotten", "no_slope_shift"),
        ("intercept-shift-forgotten", "intercept-shift-forgotten", "no_intercept_shift"),
        ("interaction-missing", "interaction-missing", "additive"),
    ],
)
def test_a_named_mistakes_predict_what_they_do_in_r(key, mistake, slip, r_name):
    made = mistaken(key, "large_line", slip)
    assert made["mpg"] == close(R["a"]["mistakes"][r_name])
    assert last_verdict(key, large_line=made).mistake == mistake


def test_b_the_same_line_from_vans(key):
    r = R["b"]
    assert key.answer("large_from_van") == close(
        {
            "intercept": r["intercept"],
            "slope": r["slope"],
            "van_mpg": r["van_line"],
            "shift": r["TypeLarge"] + 3800 * r["Weight:TypeLarge"],
            "large_mpg": r["prediction"],
        }
    )


def test_c_subtraction_gives_what_r_gets_by_refitting(key):
    r = R["c"]
    expected = {"intercept_shift": r["TypeSmall"], "slope_shift": r["Weight:TypeSmall"]}
    assert key.answer("small_from_sporty") == close(expected)


def test_c_adding_the_shifts_is_named(key):
    added = dict(zip(["intercept_shift", "slope_shift"], R["c"]["added"], strict=True))
    verdict = Checker(key).judge("small_from_sporty", {"small_from_sporty": capture(added)})
    assert (verdict.status, verdict.mistake) == (Status.WRONG, "shifts-added")


def test_d_the_six_lines_drawn(key):
    ax = key.answer("six_lines_plot")
    plt.close(ax.figure)
    drawn = {line.get_label(): list(np.polyfit(*line.get_data(), 1)) for line in ax.lines}
    lines = R["d"]["lines"]
    assert drawn == {name: close([r["slope"], r["intercept"]]) for name, r in lines.items()}


def test_e_the_conditions_are_not_met(key):
    r = R["e"]["interaction"]
    assert key.answer("six_lines_conditions") == {
        "shapiro_p": close(r["shapiro"]),
        "breusch_pagan_p": close(r["bp_studentized"]),
        "met": False,
    }


def test_e_the_model_answer_quotes_the_spread_of_each_extreme_type(key):
    for name, spread in R["e"]["residual_sd"].items():
        assert f"{spread:.2f} mpg for {name}" in key.answer("explain_conditions")


def test_e_gallons_per_mile_passes_both_tests(key):
    answer, r = key.answer("gallons_checks"), R["e"]["reciprocal"]
    assert answer["shapiro_p"] == close(r["shapiro"])
    assert answer["breusch_pagan_p"] == close(r["bp_studentized"])


def test_the_tests_that_the_chapters_add():
    four, five = chapter_values("04-many-levels"), chapter_values("05-a-line-for-each-level")
    assert four["type_test"].loc[1, "Pr(>F)"] == close(R["d"]["type_p"])
    assert four["tukey_p"] == close(R["d"]["large_van_tukey_p"])
    assert five["slopes_test"].loc[1, "Pr(>F)"] == close(R["d"]["interaction_p"])
    assert five["normality_p"] == close(R["e"]["additive"]["shapiro"])
    assert five["variance_p"] == close(R["e"]["additive"]["bp_studentized"])
