"""The four fastfood parts as chapter 8 works them, and its exercises, against R."""

import pytest

from against_r import chapter_key, close, drawn_lines, mistaken, r_figures
from chapter_values import chapter_values

R = r_figures("fastfood")
LINES = R["a"]["lines"]


@pytest.fixture
def chapter():
    return chapter_values("08-fastfood")


@pytest.fixture
def key():
    return chapter_key("fastfood")


def test_a_the_eight_lines(chapter):
    assert chapter["lines"].to_dict("index") == {name: close(r) for name, r in LINES.items()}
    assert chapter["slopes_test"]["Pr(>F)"] == close(R["a"]["interaction_p"])


def test_a_the_closest_pair_by_each_measure(chapter):
    pairs, closest = chapter["pairs"], R["a"]["closest"]
    winners = [closest[measure] for measure in ["slope", "intercept", "rms_all_items"]]
    assert [list(pair) for pair in pairs.idxmin()] == winners
    nearest = {" | ".join(pair): gap for pair, gap in pairs["RMS gap"].nsmallest(3).items()}
    assert nearest == close(R["a"]["rms_gaps"])


def test_a_the_exercise_on_another_measure(key):
    name, closest = "closest_on_shared_range", R["a"]["closest"]
    assert sorted(key.answer(name)) == closest["mean_abs_common_range"]
    assert sorted(mistaken(key, name, "other-measure")) == closest["rms_all_items"]
    assert sorted(mistaken(key, name, "slopes-only")) == closest["slope"]


def test_a_the_exercises_that_compare_two_lines(key):
    def height(name):
        return LINES[name]["intercept"] + 20 * LINES[name]["slope"]

    assert key.answer("subway_over_taco_bell") == close(height("Subway") - height("Taco Bell"))
    difference = LINES["Mcdonalds"]["slope"] - LINES["Burger King"]["slope"]
    assert key.answer("burger_slopes_test")["difference"] == close(difference)
    row = R["a"]["mcdonalds_shift"]
    wrong = mistaken(key, "burger_slopes_test", "compared-with-reference")
    assert wrong == close({"difference": row["estimate"], "p": row["p"]})


def test_b_the_extreme_slopes_differ(chapter):
    r, test = R["b"], chapter["extremes_test"]
    assert (chapter["steepest"], chapter["least_steep"]) == (r["steepest"], r["least_steep"])
    assert [test.effect.item(), test.sd.item()] == close([r["estimate"], r["se"]])
    assert list(chapter["precautions"]) == close(
        [r["p_two_sided"], r["p_bonferroni_28"], r["p_hc3"]]
    )


def test_c_the_blind_line_and_each_gap_from_it(chapter):
    intercept, slope = chapter["blind"].params
    assert {"intercept": intercept, "slope": slope} == close(R["c"]["line"])
    assert dict(chapter["gap_to_blind"]) == close(R["c"]["rms_gaps"])


def test_d_three_lines_each_over_its_own_menu(chapter):
    ax = chapter["summary_ax"]
    assert drawn_lines(ax) == {name: close(LINES[name]) for name in R["d"]}
    assert {line.get_label(): list(line.get_xdata()) for line in ax.lines} == R["d"]
    assert {text.get_text() for text in ax.get_legend().get_texts()} == set(R["d"])


def test_without_the_bad_sonic_row(chapter, key):
    r = R["without_row_128"]
    expected = [r["sonic"]["slope"], r["estimate"], r["p_two_sided"], r["p_bonferroni_28"]]
    assert list(chapter["sensitivity"]["Without it"]) == close(expected)
    assert mistaken(key, "corrected_sonic_line", "row-dropped") == close(r["sonic"])
    assert mistaken(key, "corrected_sonic_line", "not-refitted") == close(LINES["Sonic"])
