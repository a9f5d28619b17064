"""Chapter 9's cells and solutions against every number printed in the logistic text."""

import json
from pathlib import Path

import numpy as np
import pytest

from against_r import chapter_key, close
from chapter_values import chapter_values

PRINTED = json.loads((Path(__file__).parent / "figures" / "printed_logistic.json").read_text())


@pytest.fixture(scope="module")
def chapter():
    return chapter_values("09-logistic-factors")


@pytest.fixture(scope="module")
def computed(chapter):
    answer = chapter_key("logistic_factors").answer
    ratios, territories = chapter["ratios"], chapter["territories"]
    return {
        **{f"channel: {name} OR": ratio for name, ratio in ratios["odds_ratio"].items()},
        "channel: agent odds, percent lower": -ratios.loc["agent", "percent_change"],
        **{f"territory: {name} odds": odds for name, odds in territories["odds"].items()},
        **{f"territory: {name} p": p for name, p in territories["probability"].items()},
        "tier: premium vs standard OR": chapter["premium_vs_standard"],
        "tier: premium odds": chapter["premium_odds"],
        "check 1: indicators (printed as a word)": answer("five_level_coding")["indicators"],
        "check 2: odds": answer("digital_level")["odds"],
        "check 2: p": answer("digital_level")["probability"],
        "check 3: eta": answer("level_c_probability")["log_odds"],
        "check 3: p": answer("level_c_probability")["probability"],
        "check 4: OR": answer("c_versus_b_ratio"),
        "check 5: odds": answer("level_b_at_two")["odds"],
        "check 5: p": answer("level_b_at_two")["probability"],
    }


@pytest.mark.parametrize("number", PRINTED, ids=lambda number: f"{number['what']} {number['text']}")
def test_a_printed_number(computed, number):
    assert computed[number["what"]] == pytest.approx(number["printed"], abs=number["tolerance"])


def test_the_premium_probability_that_the_text_has_lost(chapter):
    assert chapter["premium_probability"] == close(1 / 3)


def test_the_indicator_patterns_of_the_channels(chapter):
    rows = chapter["coding"].loc[["web", "phone", "agent", "branch"], ["phone", "agent", "branch"]]
    assert rows.to_numpy().tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]


def test_the_reference_level_is_all_zeros():
    assert chapter_key("logistic_factors").answer("five_level_coding")["ones"] == 0


def test_a_fit_to_the_counts_recovers_the_stated_coefficients(chapter):
    assert list(chapter["territory_fit"].params) == close(list(np.log([1 / 9, 2, 4])))


def test_a_new_reference_changes_the_coefficients_and_no_probability(chapter):
    assert list(chapter["mountain_fit"].params) == close(list(np.log([4 / 9, 1 / 4, 1 / 2])))
    assert chapter["mountain_fit"].predict() == close(chapter["territory_fit"].predict())
