"""Chapter 10: intervals, tests, confounding and separation in logistic regression."""

from typing import Any

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy import stats

from refcell import (
    Count,
    Interval,
    Label,
    Mistake,
    Model,
    Number,
    Probability,
    PValue,
    Values,
    Written,
    exercise,
)

STILL_A_LOG = "That is in log-odds. Exponentiate to reach the scale of odds ratios."
STOPPED_AT_ODDS = "Those are the odds. One more step turns odds into a probability."
REVERSED = "That is the comparison the other way round. The level named first goes on top."
CONVERTED_TWICE = "`predict` already returns a probability. You converted it a second time."
WITH_GENDER = "That comes from `adjusted_fit`. Use your `department_logit`, which has no gender."
NOT_DOUBLED = "The statistic is twice the difference between the log-likelihoods."


def rows_not_repeated(UCBAdmissions: pd.DataFrame) -> Any:
    table = UCBAdmissions.assign(admitted=(UCBAdmissions["Admit"] == "Admitted").astype(int))
    return smf.logit("admitted ~ Dept", data=table).fit(disp=False)


@exercise(
    Model(coding=True),
    "Admission by department",
    hints=[
        "Use the data frame with one row for each applicant, and its 0/1 response.",
        "`Dept` is already a factor with A first, so `smf.logit` needs only its name.",
    ],
    why="With a row for each applicant, each department's fitted probability is its admission "
    "rate. (The first two lines only rebuild `applicants`.)",
    mistakes=[
        Mistake(
            "counts-as-cases",
            "You fitted the 24 rows of counts as if they were 24 people. Use `applicants`.",
            rows_not_repeated,
        ),
    ],
)
def department_logit(UCBAdmissions: pd.DataFrame) -> Any:
    """Using `applicants`, fit a logistic regression of being admitted on department (`Dept`)
    alone, with department A as the reference. You will use it again below."""
    people = UCBAdmissions.loc[UCBAdmissions.index.repeat(UCBAdmissions["Freq"])]
    people = people.assign(admitted=(people["Admit"] == "Admitted").astype(int))
    return smf.logit("admitted ~ Dept", data=people.reset_index(drop=True)).fit(disp=False)


def margin_on_the_ratio(department_logit: Any) -> tuple[float, float]:
    ratio = np.exp(department_logit.params["Dept[T.E]"])
    margin = 1.96 * department_logit.bse["Dept[T.E]"]
    return ratio - margin, ratio + margin


def e_interval_given_gender(department_logit: Any) -> Any:
    people = department_logit.model.data.frame
    both = smf.logit("admitted ~ Gender + Dept", data=people).fit(disp=False)
    return np.exp(both.conf_int().loc["Dept[T.E]"])


@exercise(
    Interval(decimals=3),
    "An interval for an odds ratio",
    hints=[
        "`department_logit.conf_int()` has a row for each coefficient, in log-odds.",
        "Take the row `Dept[T.E]` with `.loc`, and exponentiate both ends.",
    ],
    why="The estimate is roughly normal in log-odds, so the interval is built there and then "
    "carried over.",
    mistakes=[
        Mistake(
            "not-exponentiated",
            STILL_A_LOG,
            lambda department_e_interval: tuple(np.log(department_e_interval)),
        ),
        Mistake(
            "margin-on-odds-ratio",
            "You put a margin in log-odds round an odds ratio. Find both ends in log-odds first.",
            margin_on_the_ratio,
        ),
        Mistake(
            "wrong-model",
            WITH_GENDER,
            e_interval_given_gender,
        ),
    ],
)
def department_e_interval(department_logit: Any) -> tuple[float, float]:
    """From your `department_logit`, find the 95% Wald interval for the odds ratio of admission in
    department E against department A."""
    low, high = np.exp(department_logit.conf_int().loc["Dept[T.E]"])
    return low, high


@exercise(
    Written(),
    "Two headlines",
    hints=["Who is being compared with whom in each model? And does the second interval cover 1?"],
    why="The crude and adjusted ratios are both correct, as answers to different questions.",
)
def berkeley_headline() -> str:
    """One newspaper reports the crude odds ratio as "Departments favour men". Another reports the
    adjusted one as "Analysis proves that gender made no difference". What is wrong with each?"""
    return (
        "The first compares all women with all men, who applied to different departments. Women "
        "applied mostly where few of either gender got in, so the crude ratio does not show how "
        "any department chose. The second takes a large p-value for proof. The adjusted interval, "
        "0.94 to 1.29, covers 1, but it also covers differences that would matter; it is an "
        "average that could hide differences between departments; and it takes no account of "
        "how well qualified the applicants were."
    )


def gender_test_not_doubled(gender_lr_test: dict[str, float]) -> dict[str, float]:
    half = gender_lr_test["statistic"] / 2
    return {"statistic": half, "df": 1, "p": stats.chi2.sf(half, 1)}


def gender_test_unadjusted(department_logit: Any) -> dict[str, float]:
    alone = smf.logit("admitted ~ Gender", data=department_logit.model.data.frame).fit(disp=False)
    return {"statistic": alone.llr, "df": 1, "p": alone.llr_pvalue}


def gender_test_wald(department_logit: Any) -> dict[str, float]:
    people = department_logit.model.data.frame
    both = smf.logit("admitted ~ Gender + Dept", data=people).fit(disp=False)
    z = both.tvalues["Gender[T.Female]"]
    return {"statistic": z**2, "df": 1, "p": both.pvalues["Gender[T.Female]"]}


def department_tested(department_logit: Any) -> dict[str, float]:
    people = department_logit.model.data.frame
    both = smf.logit("admitted ~ Gender + Dept", data=people).fit(disp=False)
    statistic = 2 * (both.llf - smf.logit("admitted ~ Gender", data=people).fit(disp=False).llf)
    return {"statistic": statistic, "df": 5, "p": stats.chi2.sf(statistic, 5)}


def p_from_the_table(department_logit: Any, gender_lr_test: dict[str, float]) -> dict[str, float]:
    people = department_logit.model.data.frame
    both = smf.logit("admitted ~ Gender + Dept", data=people).fit(disp=False)
    return {**gender_lr_test, "p": both.pvalues["Gender[T.Female]"]}


@exercise(
    Values(statistic=Number(decimals=3), df=Count(), p=PValue(digits=3)),
    "Does gender matter, given department?",
    hints=[
        "The larger model has both predictors. The smaller one leaves out the term being tested.",
        "You have fitted both: they are your `department_logit` and the chapter's `adjusted_fit`.",
    ],
    why="Gender adds one coefficient to a model that already has department. The p-value is close "
    "to the Wald p-value in the table, as is usual in a large sample.",
    mistakes=[
        Mistake("statistic-not-doubled", NOT_DOUBLED, gender_test_not_doubled),
        Mistake(
            "not-adjusted",
            "That tests gender on its own. Department must be in both models.",
            gender_test_unadjusted,
        ),
        Mistake(
            "wald-for-likelihood-ratio",
            "That is the Wald test, which is close but not the same. Compare two log-likelihoods.",
            gender_test_wald,
        ),
        Mistake(
            "wrong-term-tested",
            "That tests department. The smaller model must keep department and leave out gender.",
            department_tested,
        ),
        Mistake(
            "models-swapped",
            "G is never negative. Take the smaller model's log-likelihood from the larger's.",
            lambda gender_lr_test: {**gender_lr_test, "statistic": -gender_lr_test["statistic"]},
        ),
        Mistake(
            "wald-p-value",
            "That p-value is the table's Wald test. Find the one for G, with `stats.chi2.sf`.",
            p_from_the_table,
        ),
    ],
)
def gender_lr_test(UCBAdmissions: pd.DataFrame) -> dict[str, float]:
    """Now turn the question round. Use a likelihood-ratio test to ask whether gender adds anything
    to a model that already has department, with no interaction. Give the statistic $G$, its
    degrees of freedom and the p-value."""
    people = UCBAdmissions.loc[UCBAdmissions.index.repeat(UCBAdmissions["Freq"])]
    people = people.assign(admitted=(people["Admit"] == "Admitted").astype(int))
    both = smf.logit("admitted ~ Gender + Dept", data=people).fit(disp=False)
    # So far, both is just the chapter's adjusted_fit.
    without_gender = smf.logit("admitted ~ Dept", data=people).fit(disp=False)  # department_logit
    statistic = 2 * (both.llf - without_gender.llf)
    extra = round(both.df_model - without_gender.df_model)
    return {"statistic": statistic, "df": extra, "p": stats.chi2.sf(statistic, extra)}


def interaction_term_alone(department_logit: Any) -> float:
    people = department_logit.model.data.frame
    b = smf.logit("admitted ~ Gender * Dept", data=people).fit(disp=False).params
    return np.exp(b["Gender[T.Female]:Dept[T.E]"])


def department_shift_added(department_logit: Any) -> float:
    people = department_logit.model.data.frame
    b = smf.logit("admitted ~ Gender * Dept", data=people).fit(disp=False).params
    return np.exp(b["Gender[T.Female]"] + b["Dept[T.E]"] + b["Gender[T.Female]:Dept[T.E]"])


@exercise(
    Number(decimals=3),
    "Women against men in department E",
    hints=[
        "The gender coefficient is the log odds ratio in department A. What shifts it to E?",
        "Add the gender coefficient and E's interaction term, then exponentiate.",
    ],
    why="Men and women in E share the coefficient `Dept[T.E]`, so it cancels, leaving the two "
    "terms that involve gender.",
    mistakes=[
        Mistake(
            "reference-forgotten",
            "That is how E's odds ratio compares with A's. Add the gender coefficient as well.",
            interaction_term_alone,
        ),
        Mistake(
            "department-shift-added",
            "That compares women in E with men in A. Men in E have `Dept[T.E]` too, so it cancels.",
            department_shift_added,
        ),
        Mistake(
            "not-exponentiated",
            STILL_A_LOG,
            lambda women_in_department_e: np.log(women_in_department_e),
        ),
        Mistake(
            "contrast-reversed", REVERSED, lambda women_in_department_e: 1 / women_in_department_e
        ),
    ],
)
def women_in_department_e(UCBAdmissions: pd.DataFrame) -> float:
    """From the coefficients of `interaction_fit`, find the odds ratio of admission for women
    against men in department E. Check it by eye against Figure 10.4."""
    people = UCBAdmissions.loc[UCBAdmissions.index.repeat(UCBAdmissions["Freq"])]
    people = people.assign(admitted=(people["Admit"] == "Admitted").astype(int))
    b = smf.logit("admitted ~ Gender * Dept", data=people).fit(disp=False).params
    # So far, b is just interaction_fit.params.
    return np.exp(b["Gender[T.Female]"] + b["Gender[T.Female]:Dept[T.E]"])


def variances_added(department_logit: Any) -> tuple[float, float]:
    b, errors = department_logit.params, department_logit.bse
    margin = stats.norm.ppf(0.975) * np.hypot(errors["Dept[T.B]"], errors["Dept[T.D]"])
    gap = b["Dept[T.B]"] - b["Dept[T.D]"]
    return np.exp(gap - margin), np.exp(gap + margin)


def contrast_given_gender(department_logit: Any) -> Any:
    people = department_logit.model.data.frame
    both = smf.logit("admitted ~ Gender + Dept", data=people).fit(disp=False)
    return np.exp(both.t_test("Dept[T.B] - Dept[T.D] = 0").conf_int()[0])


def interval_ends_subtracted(department_logit: Any) -> Any:
    ends = department_logit.conf_int()
    return np.exp(ends.loc["Dept[T.B]"] - ends.loc["Dept[T.D]"])


@exercise(
    Interval(decimals=2),
    "An interval for a contrast",
    hints=[
        "The contrast is B's coefficient minus D's, and its standard error needs their covariance.",
        "Pass the contrast to `department_logit.t_test`, or refit with D as the reference.",
        "The result's `conf_int()` is in log-odds. Exponentiate both ends.",
    ],
    why="Both coefficients share department A's error, which cancels in their difference; "
    "`t_test` allows for that.",
    mistakes=[
        Mistake(
            "covariance-dropped",
            "Too wide: you added the two variances and left out their covariance.",
            variances_added,
        ),
        Mistake(
            "contrast-reversed",
            REVERSED,
            lambda b_versus_d_interval: (1 / b_versus_d_interval[1], 1 / b_versus_d_interval[0]),
        ),
        Mistake(
            "not-exponentiated",
            STILL_A_LOG,
            lambda b_versus_d_interval: tuple(np.log(b_versus_d_interval)),
        ),
        Mistake(
            "wrong-model",
            WITH_GENDER,
            contrast_given_gender,
        ),
        Mistake(
            "ends-subtracted",
            "You subtracted the ends of two intervals. A contrast needs its own standard error.",
            interval_ends_subtracted,
        ),
    ],
)
def b_versus_d_interval(department_logit: Any) -> tuple[float, float]:
    """From your `department_logit` (the model without gender), find the 95% Wald interval for the
    odds ratio of admission in department B against department D."""
    test = department_logit.t_test("Dept[T.B] - Dept[T.D] = 0")
    low, high = np.exp(test.conf_int()[0])
    return low, high


@exercise(
    Number(decimals=3),
    "Ten years older",
    hints=[
        "Each year adds the `age` coefficient to the log-odds. What do ten years add?",
        "Multiply `age_fit.params['age']` by 10, then exponentiate. Do not round on the way.",
    ],
    why="Ten equal steps in log-odds multiply the odds by the yearly ratio ten times over.",
    mistakes=[
        Mistake(
            "one-unit",
            "That is the odds ratio for one year, not ten.",
            lambda decade_odds_ratio: decade_odds_ratio**0.1,
        ),
        Mistake(
            "odds-ratio-scaled",
            "You multiplied the odds ratio by 10. Multiply the coefficient, then exponentiate.",
            lambda decade_odds_ratio: 10 * decade_odds_ratio**0.1,
        ),
        Mistake(
            "rounded-early",
            "The method is right, but the rounding in the table has grown. Use `age_fit.params`.",
            lambda decade_odds_ratio: round(decade_odds_ratio**0.1, 3) ** 10,
        ),
        Mistake(
            "percentages-added",
            "You added ten yearly percentage drops. They compound, as interest does.",
            lambda decade_odds_ratio: 1 - 10 * (1 - decade_odds_ratio**0.1),
        ),
        Mistake(
            "not-exponentiated", STILL_A_LOG, lambda decade_odds_ratio: np.log(decade_odds_ratio)
        ),
        Mistake(
            "contrast-reversed",
            "That is the younger person against the older. Turn the comparison round.",
            lambda decade_odds_ratio: 1 / decade_odds_ratio,
        ),
    ],
)
def decade_odds_ratio(smoking: pd.DataFrame) -> float:
    """Two people have the same marital status, and one is ten years older. According to `age_fit`
    (the model with no squared term), what is the odds ratio of smoking for the older against the
    younger? Work from `age_fit.params`: the printed table is too coarse."""
    survey = smoking.assign(smokes=(smoking["smoke"] == "Yes").astype(int))
    model = smf.logit("smokes ~ marital_status + age", data=survey).fit(disp=False)
    # So far, model is just age_fit with another reference, which leaves the slope alone.
    return np.exp(10 * model.params["age"])


def married_at_thirty(smoking: pd.DataFrame) -> float:
    survey = smoking.assign(smokes=(smoking["smoke"] == "Yes").astype(int))
    model = smf.logit("smokes ~ marital_status + age", data=survey).fit(disp=False)
    return model.predict(pd.DataFrame({"marital_status": ["Married"], "age": [30]})).iloc[0]


@exercise(
    Probability(decimals=3),
    "A fitted probability",
    hints=[
        "Give `age_fit.predict` a data frame of one row, with the columns `status` and `age`.",
        "Or by hand: add the intercept, Single's shift and 30 times the slope; then convert.",
    ],
    why="`predict` adds the terms and converts them. The result is the same under any reference "
    "level, so this solution does not bother to set one.",
    mistakes=[
        Mistake(
            "odds-for-probability",
            STOPPED_AT_ODDS,
            lambda single_smoker_at_thirty: single_smoker_at_thirty / (1 - single_smoker_at_thirty),
        ),
        Mistake(
            "shift-forgotten",
            "That is the probability for a married person, the reference. Add Single's shift.",
            married_at_thirty,
        ),
        Mistake(
            "converted-twice",
            CONVERTED_TWICE,
            lambda single_smoker_at_thirty: 1 / (1 + np.exp(-single_smoker_at_thirty)),
        ),
    ],
)
def single_smoker_at_thirty(smoking: pd.DataFrame) -> float:
    """According to `age_fit`, what is the probability that a single person aged 30 smokes?"""
    survey = smoking.assign(smokes=(smoking["smoke"] == "Yes").astype(int))
    model = smf.logit("smokes ~ marital_status + age", data=survey).fit(disp=False)
    person = pd.DataFrame({"marital_status": ["Single"], "age": [30]})
    return model.predict(person).iloc[0]


@exercise(
    Label(["British", "English", "Irish", "Other", "Refused", "Scottish", "Unknown", "Welsh"]),
    "Spot separation before fitting",
    hints=[
        "Cross-tabulate `nationality` with `smoke`.",
        "Look for a row with a zero in either column.",
    ],
    why="That level has one person, who smokes. With no non-smokers its odds are infinite, so its "
    "coefficient runs off upwards.",
    mistakes=[
        Mistake(
            "small-for-empty",
            "That level has few smokers, but it has both outcomes, so its log-odds are finite.",
            lambda: "Refused",
        ),
    ],
)
def separated_nationality(smoking: pd.DataFrame) -> str:
    """Suppose that you modelled smoking on `nationality`, using all of `smoking`. Without fitting
    anything, find the level whose coefficient would have no finite estimate."""
    table = pd.crosstab(smoking["nationality"], smoking["smoke"])
    return table.index[(table == 0).any(axis="columns")][0]


@exercise(
    Written(),
    "A p-value of 1",
    hints=["The Wald statistic is the coefficient over its standard error. Which grew faster?"],
    why="A Wald test measures the distance from a peak, and here there is no peak.",
)
def separation_p_value() -> str:
    """A colleague reads `elderly_fit` and says: "The p-value for Single is about 1, so elderly
    single people smoke just as much as elderly married people." Give two reasons to disagree, and
    say what you would report."""
    return (
        "First, this p-value is an artefact of separation. As the coefficient runs off, its "
        "standard error grows even faster, so z heads for 0 however strong the evidence is. "
        "Second, even a sound large p-value would not show that the groups are the same. I would "
        "report the counts, 0 of 23 single people against 6 of 119 married, with exact intervals, "
        "and say that the groups are too small to tell us whether they differ."
    )


@exercise(
    Model(coding=True),
    "Fit the birth weight model",
    hints=[
        "The response is already 0/1. Which of the three predictors only looks like a number?",
        "`C(race)` makes indicators, with the lowest code as the reference.",
    ],
    why="The codes 1, 2 and 3 are names. Left as a number, `race` would get one slope, and force "
    "the second group to lie halfway between the other two in log-odds.",
)
def birth_logit(birthwt: pd.DataFrame) -> Any:
    """Fit a logistic regression of `low` on the mother's race, smoking and weight, with no
    interactions and white mothers as the reference."""
    return smf.logit("low ~ C(race) + smoke + lwt", data=birthwt).fit(disp=False)


def race_test_unadjusted(birthwt: pd.DataFrame) -> float:
    return smf.logit("low ~ C(race)", data=birthwt).fit(disp=False).llr_pvalue


def race_test_wald(birth_logit: Any) -> float:
    return float(birth_logit.wald_test("C(race)[T.2] = 0, C(race)[T.3] = 0", scalar=True).pvalue)


@exercise(
    PValue(digits=3),
    "Test race as a whole",
    hints=[
        "Fit the same model without race, keeping `smoke` and `lwt`.",
        "Compare the two with `lr_test`. Three levels make two degrees of freedom.",
    ],
    why="Both of race's coefficients are tested at once, with smoking and weight in both models.",
    mistakes=[
        Mistake(
            "not-adjusted",
            "That tests race on its own. Smoking and weight must be in both models.",
            race_test_unadjusted,
        ),
        Mistake(
            "whole-model-test",
            "That is the summary's test of all the predictors at once. Leave out only race.",
            lambda birth_logit: birth_logit.llr_pvalue,
        ),
        Mistake(
            "wald-for-likelihood-ratio",
            "That is the Wald test of the two coefficients. Compare two log-likelihoods.",
            race_test_wald,
        ),
        Mistake(
            "wrong-degrees-of-freedom",
            "You used one degree of freedom. Count the coefficients that race adds.",
            lambda birth_race_test: stats.chi2.sf(stats.chi2.isf(birth_race_test, 2), 1),
        ),
        Mistake(
            "statistic-not-doubled",
            NOT_DOUBLED,
            lambda birth_race_test: stats.chi2.sf(stats.chi2.isf(birth_race_test, 2) / 2, 2),
        ),
        Mistake(
            "one-coefficient-tested",
            "That p-value compares only black mothers with white. Test both coefficients at once.",
            lambda birth_logit: birth_logit.pvalues["C(race)[T.2]"],
        ),
    ],
)
def birth_race_test(birthwt: pd.DataFrame) -> float:
    """What is the p-value of the likelihood-ratio test for race, given smoking and weight?"""
    without_race = smf.logit("low ~ smoke + lwt", data=birthwt).fit(disp=False)
    with_race = smf.logit("low ~ C(race) + smoke + lwt", data=birthwt).fit(disp=False)
    statistic = 2 * (with_race.llf - without_race.llf)  # with_race is birth_logit again
    return stats.chi2.sf(statistic, with_race.df_model - without_race.df_model)


def race_ratios_subtracted(birth_logit: Any) -> dict[str, float]:
    black, other = np.exp(birth_logit.params[["C(race)[T.2]", "C(race)[T.3]"]])
    return {"black_vs_white": black, "other_vs_black": other - black}


def race_contrast_reversed(birth_race_ratios: dict[str, float]) -> dict[str, float]:
    return {**birth_race_ratios, "other_vs_black": 1 / birth_race_ratios["other_vs_black"]}


def other_against_white(birth_logit: Any) -> dict[str, float]:
    black, other = np.exp(birth_logit.params[["C(race)[T.2]", "C(race)[T.3]"]])
    return {"black_vs_white": black, "other_vs_black": other}


def crude_race_ratios(birthwt: pd.DataFrame) -> dict[str, float]:
    counts = pd.crosstab(birthwt["race"], birthwt["low"])
    white, black, other = counts[1] / counts[0]
    return {"black_vs_white": black / white, "other_vs_black": other / black}


@exercise(
    Values(black_vs_white=Number(decimals=3), other_vs_black=Number(decimals=3)),
    "Two odds ratios",
    hints=[
        "Code 2 is black and code 3 is other. Both coefficients are measured from white.",
        "The first ratio needs one coefficient, and the second a difference of two.",
    ],
    why="A comparison with the reference is one coefficient, and any other is a contrast.",
    mistakes=[
        Mistake(
            "not-exponentiated",
            STILL_A_LOG,
            lambda birth_race_ratios: {name: np.log(x) for name, x in birth_race_ratios.items()},
        ),
        Mistake(
            "odds-ratios-subtracted",
            "You subtracted two odds ratios. Coefficients subtract, but odds ratios divide.",
            race_ratios_subtracted,
        ),
        Mistake("contrast-reversed", REVERSED, race_contrast_reversed),
        Mistake(
            "wrong-reference",
            "Your second ratio compares other with white, the reference, and not with black.",
            other_against_white,
        ),
        Mistake(
            "not-adjusted",
            "Those are the crude ratios. Use `birth_logit`, which holds smoking and weight fixed.",
            crude_race_ratios,
        ),
    ],
)
def birth_race_ratios(birth_logit: Any) -> dict[str, float]:
    """From your `birth_logit`, find the odds ratio of a low birth weight for black mothers against
    white, and for the "other" group against black."""
    black, other = birth_logit.params[["C(race)[T.2]", "C(race)[T.3]"]]
    return {"black_vs_white": np.exp(black), "other_vs_black": np.exp(other - black)}


def non_smoker_times_ratio(birth_logit: Any) -> float:
    mother = pd.DataFrame({"race": [1], "smoke": [0], "lwt": [120]})
    return birth_logit.predict(mother).iloc[0] * np.exp(birth_logit.params["smoke"])


def weight_left_out(birth_logit: Any) -> float:
    return birth_logit.predict(pd.DataFrame({"race": [1], "smoke": [1], "lwt": [0]})).iloc[0]


def non_smoker(birth_logit: Any) -> float:
    return birth_logit.predict(pd.DataFrame({"race": [1], "smoke": [0], "lwt": [120]})).iloc[0]


def from_rounded_coefficients(birth_logit: Any) -> float:
    b = birth_logit.params.round(3)
    return 1 / (1 + np.exp(-(b["Intercept"] + b["smoke"] + 120 * b["lwt"])))


@exercise(
    Probability(decimals=3),
    "One mother's risk",
    hints=[
        "Give `birth_logit.predict` a data frame of one row, with `race`, `smoke` and `lwt`.",
        "Use the data's own codes: white is 1, and a smoker is 1.",
    ],
    why="White is the reference, so the log-odds are the intercept, the shift for smoking, and 120 "
    "times the slope for weight.",
    mistakes=[
        Mistake(
            "odds-for-probability",
            STOPPED_AT_ODDS,
            lambda birth_probability: birth_probability / (1 - birth_probability),
        ),
        Mistake(
            "probability-times-odds-ratio",
            "You multiplied a non-smoker's probability by the odds ratio, which multiplies odds.",
            non_smoker_times_ratio,
        ),
        Mistake(
            "slope-forgotten",
            "That is for a weight of 0 lb. Add the slope of `lwt` times her weight.",
            weight_left_out,
        ),
        Mistake(
            "shift-forgotten",
            "That is for a mother who does not smoke. Set `smoke` to 1.",
            non_smoker,
        ),
        Mistake(
            "converted-twice",
            CONVERTED_TWICE,
            lambda birth_probability: 1 / (1 + np.exp(-birth_probability)),
        ),
        Mistake(
            "rounded-early",
            "The method is right, but 120 lb magnifies the rounding in the slope. Use `predict`.",
            from_rounded_coefficients,
        ),
    ],
)
def birth_probability(birth_logit: Any) -> float:
    """What probability of a low birth weight does your `birth_logit` give a white mother who
    smokes and weighs 120 lb?"""
    mother = pd.DataFrame({"race": [1], "smoke": [1], "lwt": [120]})
    return birth_logit.predict(mother).iloc[0]


@exercise(
    Written(),
    "Report the finding",
    hints=[
        "`odds_ratios(birth_logit)` has the intervals.",
        "Name the event, the reference, what is held fixed, and what the data cannot show.",
    ],
    why="An odds ratio means little without its reference, its interval and what was adjusted for.",
)
def birth_report(birth_logit: Any, birth_race_test: float) -> str:
    """In three or four sentences, tell a doctor what the model says about race and low birth
    weight, how sure we can be, and what it does not show."""
    table = np.exp(birth_logit.conf_int().assign(ratio=birth_logit.params))
    black, other = (
        f"{row['ratio']:.1f} (95% interval {row[0]:.1f} to {row[1]:.1f})"
        for row in (table.loc["C(race)[T.2]"], table.loc["C(race)[T.3]"])
    )
    return (
        "Among mothers of the same weight and smoking habit, the chance of a low birth weight "
        f"differed between the three groups (likelihood-ratio p = {birth_race_test:.3f}). Against "
        f"white mothers, the odds ratio was {black} for black mothers, and {other} for "
        "the other group. With only 189 births the intervals are wide, and those two groups "
        "cannot be told apart. These are associations at one hospital: recorded race may stand in "
        "for income, access to care and much else that the model leaves out."
    )
