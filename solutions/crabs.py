"""Exercises of chapter 7, each of which extends a step of the worked analysis of the crabs."""

from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from refcell import Interval, Label, Mistake, Number, PValue, Values, Written, exercise

NOT_UNDONE = "That interval is still on the transformed scale. Undo the power at both ends."


@exercise(
    PValue(digits=3),
    "The same choice for another measurement",
    hints=[
        "Fit the additive and the interaction model, with `FL` as the response.",
        "Pass both to `sm.stats.anova_lm`, smaller first, and read `Pr(>F)` before rounding it.",
    ],
    why="The interaction is one coefficient, so this F-test and that coefficient's t-test give "
    "the same p-value. Parallel lines will not do for the frontal lobe either.",
    mistakes=[
        Mistake(
            "intercept-shift-tested",
            "That is the p-value of `sp[T.O]`, the gap at width zero. Test the slopes.",
            lambda crabs: smf.ols("FL ~ CW * sp", data=crabs).fit().pvalues["sp[T.O]"],
        ),
        Mistake(
            "wrong-response",
            "That is the test for body depth. Use `FL` as the response.",
            lambda crabs: smf.ols("BD ~ CW * sp", data=crabs).fit().pvalues["CW:sp[T.O]"],
        ),
    ],
)
def frontal_interaction_p(crabs: pd.DataFrame) -> float:
    """`FL` is the size of the frontal lobe, between the eyes, in mm. Give the p-value of the
    partial F-test that compares `FL ~ CW + sp` with `FL ~ CW * sp`."""
    parallel = smf.ols("FL ~ CW + sp", data=crabs).fit()
    separate = smf.ols("FL ~ CW * sp", data=crabs).fit()
    return sm.stats.anova_lm(parallel, separate)["Pr(>F)"].iloc[1]


def frontal_shifts(crabs: pd.DataFrame) -> dict[str, float]:
    lobe = smf.ols("FL ~ CW * sp", data=crabs).fit().params
    return {"intercept": lobe["sp[T.O]"], "slope": lobe["CW:sp[T.O]"]}


def frontal_blue_slope(crabs: pd.DataFrame) -> dict[str, float]:
    lobe = smf.ols("FL ~ CW * sp", data=crabs).fit().params
    return {"intercept": lobe["Intercept"] + lobe["sp[T.O]"], "slope": lobe["CW"]}


@exercise(
    Values(intercept=Number(decimals=3), slope=Number(decimals=4)),
    "The orange line for the frontal lobe",
    hints=[
        "Blue is the reference, so `Intercept` and `CW` describe the blue line.",
        "Add `sp[T.O]` to the intercept and `CW:sp[T.O]` to the slope.",
    ],
    why="The two intercepts are close, but the orange slope is steeper, so the species grow apart.",
    mistakes=[
        Mistake(
            "shift-as-slope",
            "Those are the shifts from the blue line. Add each to the blue value.",
            frontal_shifts,
        ),
        Mistake(
            "slope-shift-forgotten",
            "That slope is the blue crabs'. With an interaction, the slope shifts too.",
            frontal_blue_slope,
        ),
    ],
)
def frontal_orange_line(crabs: pd.DataFrame) -> dict[str, float]:
    """In the model `FL ~ CW * sp`, what is the line for orange crabs?"""
    lobe = smf.ols("FL ~ CW * sp", data=crabs).fit().params
    return {
        "intercept": lobe["Intercept"] + lobe["sp[T.O]"],
        "slope": lobe["CW"] + lobe["CW:sp[T.O]"],
    }


def gap_without_covariance(crabs: pd.DataFrame) -> tuple[float, float]:
    depth = smf.ols("BD ~ CW * sp", data=crabs).fit()
    gap = depth.params["sp[T.O]"] + 20 * depth.params["CW:sp[T.O]"]
    se = np.hypot(depth.bse["sp[T.O]"], 20 * depth.bse["CW:sp[T.O]"])
    return stats.t.interval(0.95, depth.df_resid, gap, se)


def ends_subtracted(crabs: pd.DataFrame) -> Any:
    depth = smf.ols("BD ~ CW * sp", data=crabs).fit()
    blue, orange = depth.get_prediction(pd.DataFrame({"CW": 20, "sp": ["B", "O"]})).conf_int()
    return np.sort(orange - blue)


@exercise(
    Interval(decimals=2),
    "The gap between small crabs",
    hints=[
        "The gap at 20 mm is the intercept shift plus 20 times the slope shift.",
        "Give that sum to `interaction.t_test`, and read the interval in its last two columns.",
    ],
    why="Even among the smallest crabs, the whole interval is far above zero. It is wider than "
    "at the mean width, since few crabs are so small.",
    mistakes=[
        Mistake(
            "gap-at-zero",
            "That is the interval for `sp[T.O]` alone, which is the gap at a width of zero.",
            lambda crabs: smf.ols("BD ~ CW * sp", data=crabs).fit().conf_int().loc["sp[T.O]"],
        ),
        Mistake(
            "covariance-dropped",
            "That interval ignores the covariance of the two coefficients. Use `t_test`.",
            gap_without_covariance,
        ),
        Mistake(
            "intervals-subtracted",
            "That subtracts the ends of the two species' intervals, which cancels their "
            "uncertainty when it should add up. Give the gap itself to `t_test`.",
            ends_subtracted,
        ),
        Mistake(
            "contrast-reversed",
            "That is blue minus orange. The question asks for orange minus blue.",
            lambda small_crab_gap: (-small_crab_gap[1], -small_crab_gap[0]),
        ),
    ],
)
def small_crab_gap(crabs: pd.DataFrame) -> tuple[float, float]:
    """Are the species already different when they are small? From `BD ~ CW * sp`, give a 95%
    confidence interval for the gap in mean depth, orange minus blue, at a width of 20 mm."""
    depth = smf.ols("BD ~ CW * sp", data=crabs).fit()
    low, high = depth.t_test("sp[T.O] + 20 * CW:sp[T.O] = 0").conf_int()[0]
    return low, high


def next_crab_dropped(crabs: pd.DataFrame) -> float:
    return stats.shapiro(smf.ols("BD ~ CW * sp", data=crabs.drop(index=183)).fit().resid).pvalue


def residual_dropped(crabs: pd.DataFrame) -> float:
    return stats.shapiro(smf.ols("BD ~ CW * sp", data=crabs).fit().resid.drop(index=182)).pvalue


@exercise(
    PValue(digits=3),
    "How much does one crab matter?",
    hints=[
        "pandas labels the first row 0. What label does the 183rd row have?",
        "Drop that row, fit the model to what is left, and test the new residuals.",
    ],
    why="Without her the test passes at 0.01, so one crab in 200 decides the verdict. That shows "
    "how mild the fault is. It is not a reason to delete her.",
    mistakes=[
        Mistake(
            "off-by-one",
            "That drops the 184th crab. pandas counts rows from 0.",
            next_crab_dropped,
        ),
        Mistake(
            "not-refitted",
            "That removes her residual but keeps the old lines. Refit without her.",
            residual_dropped,
        ),
    ],
)
def shapiro_without_crab(crabs: pd.DataFrame) -> float:
    """Refit `BD ~ CW * sp` without the 183rd crab, leaving `crabs` itself as it is. What is the
    Shapiro–Wilk p-value of the new residuals?"""
    without_her = smf.ols("BD ~ CW * sp", data=crabs.drop(index=182)).fit()
    return stats.shapiro(without_her.resid).pvalue


def passes_the_tests(own_power: float, crabs: pd.DataFrame) -> str | None:
    if not 0.01 <= own_power <= 1:
        return "Choose a power between 0.01 and 1."
    if abs(own_power - 0.75) < 0.005:
        return "That is the power that the chapter used. Find another."
    trial = smf.ols("y ~ CW * sp", data=crabs.assign(y=crabs["BD"] ** own_power)).fit()
    if stats.shapiro(trial.resid).pvalue < 0.01:
        return "With that power, Shapiro–Wilk still rejects normality. Squeeze a little harder."
    if sm.stats.linear_reset(trial, power=3, use_f=True).pvalue < 0.01:
        return "With that power, RESET rejects linearity. Try a gentler one, nearer to 1."
    if sm.stats.het_breuschpagan(trial.resid, trial.model.exog)[1] < 0.01:
        return "With that power, Breusch–Pagan rejects equal variance."
    return None


@exercise(
    Number(decimals=2),
    "Choose your own repair",
    hints=[
        "Figure 7.6 shows where to look, but not every plausible power passes the tests.",
        'Try one with `assumption_tests(smf.ols("I(BD**0.9) ~ CW * sp", data=crabs).fit())`. If '
        "Shapiro–Wilk rejects, go lower. If RESET rejects, go higher.",
    ],
    why="Every power from 0.66 to 0.85 passes. Above that range the residuals are not normal, and "
    "below it the lines bend.",
    rule=passes_the_tests,
)
def own_power(crabs: pd.DataFrame) -> float:
    """Find a power $\\lambda$, other than 0.75, for which the regression of $\\text{BD}^\\lambda$
    on `CW * sp` passes all three tests at $\\alpha = 0.01$. Use all 200 crabs."""
    passing = []
    for power in [0.6, 0.7, 0.8, 0.9]:
        trial = smf.ols(f"I(BD**{power}) ~ CW * sp", data=crabs).fit()
        p_values = [
            stats.shapiro(trial.resid).pvalue,
            sm.stats.het_breuschpagan(trial.resid, trial.model.exog)[1],
            sm.stats.linear_reset(trial, power=3, use_f=True).pvalue,
        ]
        if min(p_values) >= 0.01:
            passing.append(power)
    return passing[0]


def own_prediction_interval(crabs: pd.DataFrame, own_power: float) -> Any:
    own_fit = smf.ols(f"I(BD**{own_power}) ~ CW * sp", data=crabs).fit()
    asked = pd.DataFrame({"CW": [30], "sp": ["O"]})
    prediction = own_fit.get_prediction(asked)
    return prediction.conf_int(obs=True, alpha=0.10)[0] ** (1 / own_power)


def own_interval_at_95(crabs: pd.DataFrame, own_power: float) -> Any:
    own_fit = smf.ols(f"I(BD**{own_power}) ~ CW * sp", data=crabs).fit()
    asked = pd.DataFrame({"CW": [30], "sp": ["O"]})
    return own_fit.get_prediction(asked).conf_int()[0] ** (1 / own_power)


def interval_of_chapter_power(crabs: pd.DataFrame) -> Any:
    power_fit = smf.ols("I(BD**0.75) ~ CW * sp", data=crabs).fit()
    asked = pd.DataFrame({"CW": [30], "sp": ["O"]})
    return power_fit.get_prediction(asked).conf_int(alpha=0.10)[0] ** (4 / 3)


@exercise(
    Interval(decimals=3),
    "An interval from your own model",
    hints=[
        'Put your power into the formula: `f"I(BD**{own_power}) ~ CW * sp"`.',
        "Take the `mean_ci` columns at `alpha=0.10`, and raise both to `1 / own_power`.",
    ],
    why="Whichever passing power you chose, the interval is the same to about a hundredth "
    "of a millimetre. A sound conclusion does not hang on such a choice.",
    mistakes=[
        Mistake(
            "not-back-transformed",
            NOT_UNDONE,
            lambda own_interval, own_power: np.array(own_interval) ** own_power,
        ),
        Mistake(
            "prediction-interval",
            "That is the prediction interval for one crab. The question is about their average.",
            own_prediction_interval,
        ),
        Mistake("wrong-level", "That is a 95% interval. Set `alpha` for 90%.", own_interval_at_95),
        Mistake(
            "wrong-power-undone",
            "That fits with your power but undoes the chapter's 0.75. Undo your own.",
            lambda own_interval, own_power: np.array(own_interval) ** (own_power / 0.75),
        ),
        Mistake(
            "earlier-model",
            "That comes from the chapter's model, with power 0.75. Refit with your own power.",
            interval_of_chapter_power,
        ),
    ],
)
def own_interval(crabs: pd.DataFrame, own_power: float) -> tuple[float, float]:
    """With the power that you chose as `own_power`, give a 90% confidence interval, in mm, for
    the average depth of orange crabs that are 30 mm wide. Check `own_power` first: this answer is
    judged against your choice."""
    own_fit = smf.ols(f"I(BD**{own_power}) ~ CW * sp", data=crabs).fit()
    orange_30 = pd.DataFrame({"CW": [30], "sp": ["O"]})
    row = own_fit.get_prediction(orange_30).summary_frame(alpha=0.10).iloc[0]
    return row["mean_ci_lower"] ** (1 / own_power), row["mean_ci_upper"] ** (1 / own_power)


def mean_of_blue_crabs(crabs: pd.DataFrame) -> Any:
    power_fit = smf.ols("I(BD**0.75) ~ CW * sp", data=crabs).fit()
    asked = pd.DataFrame({"CW": [40], "sp": ["B"]})
    return power_fit.get_prediction(asked).conf_int(alpha=0.10)[0] ** (4 / 3)


def unrepaired_blue_crab(crabs: pd.DataFrame) -> Any:
    depth = smf.ols("BD ~ CW * sp", data=crabs).fit()
    asked = pd.DataFrame({"CW": [40], "sp": ["B"]})
    return depth.get_prediction(asked).conf_int(obs=True, alpha=0.10)[0]


@exercise(
    Interval(decimals=2),
    "A crab from a jar",
    hints=[
        "This is about one crab, so it needs a prediction interval.",
        "Take the `obs_ci` columns from `repaired` at `alpha=0.10`, then undo the power.",
    ],
    why="A depth of 16.2 mm is well above this interval, and typical of an orange crab of that "
    "width. Shape alone suggests that the faded crab was orange.",
    mistakes=[
        Mistake(
            "confidence-interval",
            "That is the interval for the average of such crabs. One crab needs a wider one.",
            mean_of_blue_crabs,
        ),
        Mistake(
            "not-back-transformed",
            NOT_UNDONE,
            lambda one_blue_crab: np.array(one_blue_crab) ** 0.75,
        ),
        Mistake(
            "unrepaired-model",
            "That comes from the model that failed normality. Use the one with power 0.75.",
            unrepaired_blue_crab,
        ),
    ],
)
def one_blue_crab(crabs: pd.DataFrame) -> tuple[float, float]:
    """A faded crab is 40 mm wide and 16.2 mm deep. Could it have been blue? From the model with
    power 0.75, give a 90% interval, in mm, for the depth of one blue crab of that width."""
    power_fit = smf.ols("I(BD**0.75) ~ CW * sp", data=crabs).fit()
    blue_40 = pd.DataFrame({"CW": [40], "sp": ["B"]})
    row = power_fit.get_prediction(blue_40).summary_frame(alpha=0.10).iloc[0]
    return row["obs_ci_lower"] ** (1 / 0.75), row["obs_ci_upper"] ** (1 / 0.75)


@exercise(
    PValue(digits=3),
    "Does sex add anything?",
    hints=[
        "Keep both species terms in the model, and add `+ sex`.",
        "Read the p-value of `sex[T.M]`, or compare the two models with `anova_lm`.",
    ],
    why="Sex shifts depth by only about 0.2 mm. That is lost in the noise until species has been "
    "allowed for, and then it is clear.",
    mistakes=[
        Mistake(
            "species-left-out",
            "That tests sex in a model without species. Add sex to `BD ~ CW * sp`.",
            lambda crabs: smf.ols("BD ~ CW + sex", data=crabs).fit().pvalues["sex[T.M]"],
        ),
        Mistake(
            "interaction-missing",
            "That model has parallel lines for the species. Keep `CW * sp`.",
            lambda crabs: smf.ols("BD ~ CW + sp + sex", data=crabs).fit().pvalues["sex[T.M]"],
        ),
        Mistake(
            "interaction-extra",
            "That model lets sex change the slopes too. For a shift only, add it with `+`.",
            lambda crabs: smf.ols("BD ~ CW * sp * sex", data=crabs).fit().pvalues["sex[T.M]"],
        ),
    ],
)
def sex_after_species_p(crabs: pd.DataFrame) -> float:
    """Add sex, as a shift only, to the model `BD ~ CW * sp`. What is its p-value?"""
    with_sex = smf.ols("BD ~ CW * sp + sex", data=crabs).fit()
    return with_sex.pvalues["sex[T.M]"]


def rear_width_variances(rear_width_rivals: dict[str, Any]) -> dict[str, Any]:
    return {
        **rear_width_rivals,
        "sd_with_sex": rear_width_rivals["sd_with_sex"] ** 2,
        "sd_with_species": rear_width_rivals["sd_with_species"] ** 2,
    }


def rear_width_plain_sd(crabs: pd.DataFrame) -> dict[str, Any]:
    return {
        "sd_with_sex": smf.ols("RW ~ CW * sex", data=crabs).fit().resid.std(),
        "sd_with_species": smf.ols("RW ~ CW * sp", data=crabs).fit().resid.std(),
        "more_helpful": "sex",
    }


def rear_width_additive(crabs: pd.DataFrame) -> dict[str, Any]:
    return {
        "sd_with_sex": np.sqrt(smf.ols("RW ~ CW + sex", data=crabs).fit().scale),
        "sd_with_species": np.sqrt(smf.ols("RW ~ CW + sp", data=crabs).fit().scale),
        "more_helpful": "sex",
    }


@exercise(
    Values(
        sd_with_sex=Number(decimals=2),
        sd_with_species=Number(decimals=2),
        more_helpful=Label(["sex", "species"]),
    ),
    "Sex or species, for rear width",
    hints=[
        "Fit both models. The residual standard deviation of a fit is `np.sqrt(fit.scale)`.",
        "The more helpful indicator leaves the smaller typical miss.",
    ],
    why="The order is reversed: for rear width, sex leaves less than half the error that species "
    "does. Females are broader at the back.",
    mistakes=[
        Mistake(
            "variance-for-sd",
            "Those are residual variances. Take the square root of `scale`.",
            rear_width_variances,
        ),
        Mistake(
            "sd-of-residuals",
            "`resid.std()` divides by n − 1, and not by the residual degrees of freedom, so it "
            "is a little too small. Take the square root of `scale`.",
            rear_width_plain_sd,
        ),
        Mistake(
            "interaction-missing",
            "Those come from parallel lines. Use `*` in both formulas.",
            rear_width_additive,
        ),
    ],
)
def rear_width_rivals(crabs: pd.DataFrame) -> dict[str, Any]:
    """`RW` is the crab's rear width, in mm. Give the residual standard deviations of
    `RW ~ CW * sex` and `RW ~ CW * sp`. Which indicator is more helpful now?"""
    sd_sex = np.sqrt(smf.ols("RW ~ CW * sex", data=crabs).fit().scale)
    sd_species = np.sqrt(smf.ols("RW ~ CW * sp", data=crabs).fit().scale)
    winner = "sex" if sd_sex < sd_species else "species"
    return {"sd_with_sex": sd_sex, "sd_with_species": sd_species, "more_helpful": winner}


@exercise(
    Written(),
    "Answer a sceptic",
    hints=["Which crabs does `sp[T.O]` compare? And what would a large p-value show, at best?"],
    why="A p-value answers one narrow question. Work out which before you quote it.",
)
def crabs_report(small_crab_gap: tuple[float, float]) -> str:
    """A reader writes: "In `BD ~ CW * sp` the species coefficient has p = 0.048. At your own level
    of 0.01, then, the two species have the same shape." Reply in a few sentences."""
    low, high = small_crab_gap
    return (
        "That coefficient compares crabs of width zero, far outside the data, where the gap is "
        "poorly estimated. Failing to reject would not show that even this gap is zero. Species "
        "also enters through the slope, and at the widths that crabs really have the gap is beyond "
        f"doubt: {low:.2f} to {high:.2f} mm at a width of 20 mm (95% interval), and more for "
        "larger crabs. The repaired model, which passes its checks, agrees."
    )
