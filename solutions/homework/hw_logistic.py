"""Homework on logistic regression: odds by hand, and then a real factor with eight levels."""

from typing import Any

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy import stats

from refcell import (
    Assignment,
    Between,
    Count,
    Either,
    Interval,
    Mistake,
    Model,
    Number,
    OneOf,
    Probability,
    PValue,
    Sample,
    Table,
    Values,
    Written,
    exercise,
)

assignment = Assignment(
    "Odds, by hand and from data",
    """
    The first five parts are hand calculations about an imaginary gym, which models whether a
    member renews. Its factor is the member's plan: basic, student, family or premium. All
    logarithms are natural ones.

    The rest ask whether education goes with smoking. The data frame `smoking` holds your share of
    a UK survey of adults, with `smoke` (`No` or `Yes`), `age` in years and
    `highest_qualification`, which has eight levels. Carry unrounded numbers from step to step.
    Allow about an hour.
    """,
    samples={"smoking": Sample(0.6, by=["highest_qualification", "smoke"])},
    quantities={
        "basic_odds": Between(0.15, 0.75, 0.01),
        "student_ratio": Between(0.35, 0.85, 0.01),
        "family_ratio": Between(1.25, 1.95, 0.01),
        "premium_ratio": Between(2.2, 3.9, 0.02),
        "family_odds": Between(0.12, 0.48, 0.01),
        "new_reference": OneOf(["student", "family"]),
        "visit_slope": Between(0.05, 0.25, 0.01),
        "visits": Between(3, 9, 1),
        "qualification": OneOf(
            ["GCSE/CSE", "GCSE/O Level", "No Qualification", "Other/Sub Degree"]
        ),
        "person_age": Between(25, 65, 1),
        "coverage": OneOf([80, 90, 98, 99]),
    },
)


def odds_as_probabilities(plan_probabilities: dict[str, float]) -> dict[str, float]:
    return {plan: p / (1 - p) for plan, p in plan_probabilities.items()}


def probability_scaled(basic_odds: float, student_ratio: float, premium_ratio: float) -> Any:
    p = basic_odds / (1 + basic_odds)
    return {"basic": p, "student": p * student_ratio, "premium": p * premium_ratio}


@exercise(
    Values(basic=Probability(), student=Probability(), premium=Probability()),
    "From coefficients to probabilities",
    hints=[
        "Add the plan's coefficient to the intercept, and exponentiate to get its odds.",
        "A probability is the odds divided by one plus the odds.",
    ],
    why="Coefficients add on the log-odds scale, so odds multiply. Probabilities do neither.",
    mistakes=[
        Mistake(
            "odds-for-probability",
            "Those are the odds. One more step turns them into probabilities.",
            odds_as_probabilities,
        ),
        Mistake(
            "probability-times-odds-ratio",
            "You multiplied a probability by an odds ratio. An odds ratio multiplies the odds.",
            probability_scaled,
        ),
        Mistake(
            "reference-forgotten",
            "You turned the odds ratios into probabilities. A plan's log-odds include the "
            "intercept.",
            lambda plan_probabilities, student_ratio, premium_ratio: {
                **plan_probabilities,
                "student": student_ratio / (1 + student_ratio),
                "premium": premium_ratio / (1 + premium_ratio),
            },
        ),
    ],
    points=3,
    reread="09-logistic-factors#From coefficients to probabilities",
)
def plan_probabilities(
    basic_odds: float, student_ratio: float, premium_ratio: float
) -> dict[str, float]:
    r"""The gym's logistic model for renewing has plan as its only predictor, with basic as the
    reference level. The intercept is $\log({basic_odds})$, and the coefficients are
    $\log({student_ratio})$ for student, $\log({family_ratio})$ for family and
    $\log({premium_ratio})$ for premium. Find the probability of renewing on the basic, student and
    premium plans."""
    odds = {
        "basic": basic_odds,
        "student": basic_odds * student_ratio,
        "premium": basic_odds * premium_ratio,
    }
    return {plan: value / (1 + value) for plan, value in odds.items()}


def contrast_by_subtraction(premium_ratio: float, family_ratio: float, family_odds: float) -> Any:
    odds = family_odds * (premium_ratio - family_ratio)
    return {"odds_ratio": premium_ratio - family_ratio, "probability": odds / (1 + odds)}


def contrast_turned_round(premium_ratio: float, family_ratio: float, family_odds: float) -> Any:
    odds = family_odds * family_ratio / premium_ratio
    return {"odds_ratio": family_ratio / premium_ratio, "probability": odds / (1 + odds)}


def family_odds_converted(premium_contrast: dict[str, float], family_odds: float) -> Any:
    odds = premium_contrast["odds_ratio"] * family_odds / (1 - family_odds)
    return {**premium_contrast, "probability": odds / (1 + odds)}


def ratio_against_basic(
    premium_contrast: dict[str, float], premium_ratio: float, family_odds: float
) -> Any:
    odds = family_odds * premium_ratio
    return {**premium_contrast, "probability": odds / (1 + odds)}


@exercise(
    Values(odds_ratio=Number(decimals=3), probability=Probability()),
    "Two plans, neither the reference",
    hints=[
        "Subtract the coefficients, and then exponentiate.",
        "Apply that odds ratio to the family odds before you turn them into a probability.",
    ],
    why="Both coefficients start from basic, which cancels when one is taken from the other.",
    mistakes=[
        Mistake(
            "odds-ratios-subtracted",
            "You subtracted the odds ratios. It is their logarithms that subtract.",
            contrast_by_subtraction,
        ),
        Mistake(
            "contrast-reversed",
            "That is family against premium. The question asks for the other direction.",
            contrast_turned_round,
        ),
        Mistake(
            "odds-for-probability",
            "Your probability is the premium odds. One more step turns odds into a probability.",
            lambda premium_contrast, family_odds: {
                **premium_contrast,
                "probability": family_odds * premium_contrast["odds_ratio"],
            },
        ),
        Mistake(
            "odds-as-probability",
            "You took the family odds for a probability. They are odds, so multiply them directly.",
            family_odds_converted,
        ),
        Mistake(
            "wrong-reference",
            "Your probability uses premium's odds ratio against basic. Use the one against family.",
            ratio_against_basic,
        ),
    ],
    points=3,
    reread="09-logistic-factors#Comparing two non-reference levels",
)
def premium_contrast(
    premium_ratio: float, family_ratio: float, family_odds: float
) -> dict[str, float]:
    r"""With coefficients of $\log({family_ratio})$ for family and $\log({premium_ratio})$ for
    premium, what is the `odds_ratio` for premium against family? At a second branch this odds ratio
    is the same, but a family member's odds of renewing are {family_odds}. What is a premium
    member's `probability` of renewing there?"""
    odds_ratio = premium_ratio / family_ratio
    odds = family_odds * odds_ratio
    return {"odds_ratio": odds_ratio, "probability": odds / (1 + odds)}


def basic_as_reference() -> pd.DataFrame:
    plans = ["basic", "student", "family", "premium"]
    return pd.DataFrame(np.eye(4, dtype=int), index=plans, columns=plans).drop(columns="basic")


@exercise(
    Table(decimals=0),
    "Code the plans afresh",
    hints=["Every plan but the reference has a column, which is 1 in that plan's own row."],
    why="Beside an intercept, a fourth indicator would only repeat what the other three say.",
    mistakes=[
        Mistake(
            "wrong-reference",
            "That is the old coding, with basic as the reference.",
            basic_as_reference,
        )
    ],
    reread="09-logistic-factors#Coding a four-level factor",
)
def plan_coding(new_reference: str) -> pd.DataFrame:
    """The gym decides to make {new_reference} the reference level. Write out the new coding, for a
    model with an intercept, as a table of 0s and 1s. Give it a row for each of the four plans,
    indexed by its name, and a column for each indicator, named after its plan."""
    plans = ["basic", "student", "family", "premium"]
    indicators = pd.DataFrame(np.eye(4, dtype=int), index=plans, columns=plans)
    return indicators.drop(columns=new_reference)


@exercise(
    Values(intercept=Number(decimals=3), basic=Number(decimals=3), premium=Number(decimals=3)),
    "The coefficients after the change",
    hints=[
        "No plan's log-odds change. The intercept is the log-odds of the new reference.",
        "Each coefficient is that plan's log-odds minus the new reference's.",
    ],
    why="A new reference describes the same four log-odds from a different starting point.",
    mistakes=[
        Mistake(
            "old-intercept-kept",
            "The intercept is the reference level's log-odds, so it changes with the reference.",
            lambda new_coefficients, basic_odds: {
                **new_coefficients,
                "intercept": np.log(basic_odds),
            },
        ),
        Mistake(
            "old-shifts-kept",
            "Your premium coefficient still compares premium with basic.",
            lambda new_coefficients, premium_ratio: {
                **new_coefficients,
                "premium": np.log(premium_ratio),
            },
        ),
        Mistake(
            "exponentiated",
            "Those are odds and odds ratios. The coefficients are their logarithms.",
            lambda new_coefficients: {name: np.exp(b) for name, b in new_coefficients.items()},
        ),
    ],
    points=3,
    reread="09-logistic-factors#Changing the reference",
)
def new_coefficients(
    basic_odds: float,
    student_ratio: float,
    family_ratio: float,
    premium_ratio: float,
    new_reference: str,
) -> dict[str, float]:
    r"""With basic as the reference, the intercept was $\log({basic_odds})$ and the coefficients
    were $\log({student_ratio})$ for student, $\log({family_ratio})$ for family and
    $\log({premium_ratio})$ for premium. With {new_reference} as the reference, what are the new
    `intercept` and the coefficients for `basic` and `premium`, all on the log-odds scale?"""
    shift = np.log({"student": student_ratio, "family": family_ratio}[new_reference])
    return {
        "intercept": np.log(basic_odds) + shift,
        "basic": -shift,
        "premium": np.log(premium_ratio) - shift,
    }


def visits_left_out(basic_odds: float, family_ratio: float) -> float:
    odds = basic_odds * family_ratio
    return odds / (1 + odds)


def family_left_out(basic_odds: float, visit_slope: float, visits: int) -> float:
    odds = basic_odds * np.exp(visit_slope * visits)
    return odds / (1 + odds)


def one_visit(basic_odds: float, family_ratio: float, visit_slope: float) -> float:
    odds = basic_odds * family_ratio * np.exp(visit_slope)
    return odds / (1 + odds)


@exercise(
    Probability(),
    "Add a numeric predictor",
    hints=["Add up the three terms of the log-odds first, and convert only at the end."],
    why="A numeric predictor adds to the log-odds just as an indicator does.",
    mistakes=[
        Mistake(
            "odds-for-probability",
            "That is the odds. One more step turns it into a probability.",
            lambda regular_renews: regular_renews / (1 - regular_renews),
        ),
        Mistake(
            "predictor-left-out",
            "That is for a member who never visits. Add the term for visits to the log-odds.",
            visits_left_out,
        ),
        Mistake(
            "shift-forgotten",
            "That is for a member on the basic plan. Add the coefficient for family.",
            family_left_out,
        ),
        Mistake(
            "slope-not-multiplied",
            "That is for one visit a month. Multiply the coefficient by the number of visits.",
            one_visit,
        ),
    ],
    points=2,
    reread="09-logistic-factors#Adding a numeric predictor",
)
def regular_renews(
    basic_odds: float, family_ratio: float, visit_slope: float, visits: int
) -> float:
    r"""Another model, with basic as the reference, has the intercept $\log({basic_odds})$, the
    coefficient $\log({family_ratio})$ for family, and the coefficient {visit_slope} for the number
    of visits a month. Find the probability of renewing for a family member who makes {visits}
    visits a month."""
    log_odds = np.log(basic_odds) + np.log(family_ratio) + visit_slope * visits
    return 1 / (1 + np.exp(-log_odds))


@exercise(
    Model(),
    "Smoking, education and age",
    hints=["Make a column that is 1 for a smoker and 0 for anyone else, and use `smf.logit`."],
    why="With a 0/1 response, there is no doubt about which outcome the model describes.",
    points=2,
    reread="10-logistic-real-data#Adjusting for a numeric predictor",
)
def smoking_model(smoking: pd.DataFrame) -> Any:
    """Now for the survey. Fit a logistic regression for the probability that a person smokes, on
    their highest qualification and their age (as a number), with no interaction."""
    survey = smoking.assign(smokes=(smoking["smoke"] == "Yes").astype(int))
    return smf.logit("smokes ~ highest_qualification + age", data=survey).fit(disp=False)


@exercise(
    Values(crude=Number(decimals=3), adjusted=Number(decimals=3)),
    "Before and after allowing for age",
    hints=["With A Levels as the reference, each odds ratio is one coefficient, exponentiated."],
    why="The crude ratio compares people of all ages, and the adjusted one people of the same age.",
    mistakes=[
        Mistake(
            "not-exponentiated",
            "Those are differences in log-odds. Exponentiate them to get odds ratios.",
            lambda unqualified_ratios: {name: np.log(r) for name, r in unqualified_ratios.items()},
        ),
        Mistake(
            "contrast-reversed",
            "Those ratios are upside down. Check which group goes on top, and which outcome is "
            "one.",
            lambda unqualified_ratios: {name: 1 / r for name, r in unqualified_ratios.items()},
        ),
    ],
    points=3,
    reread="10-logistic-real-data#Confounding",
)
def unqualified_ratios(smoking: pd.DataFrame, smoking_model: Any) -> dict[str, float]:
    """Give two odds ratios of smoking for No Qualification against A Levels: the `crude` one, from
    a logistic model with highest qualification as its only predictor, and the `adjusted` one, from
    `smoking_model`."""
    survey = smoking.assign(smokes=(smoking["smoke"] == "Yes").astype(int))
    crude = smf.logit("smokes ~ highest_qualification", data=survey).fit(disp=False)
    term = "highest_qualification[T.No Qualification]"
    return {"crude": np.exp(crude.params[term]), "adjusted": np.exp(smoking_model.params[term])}


def contrast_covariance_dropped(smoking_model: Any, qualification: str, coverage: int) -> Any:
    own, degree = f"highest_qualification[T.{qualification}]", "highest_qualification[T.Degree]"
    centre = smoking_model.params[own] - smoking_model.params[degree]
    se = np.hypot(smoking_model.bse[own], smoking_model.bse[degree])
    return np.exp(stats.norm.interval(coverage / 100, centre, se))


def against_a_levels(smoking_model: Any, qualification: str, coverage: int) -> Any:
    limits = smoking_model.conf_int(alpha=1 - coverage / 100)
    return tuple(np.exp(limits.loc[f"highest_qualification[T.{qualification}]"]))


def at_default_level(degree_interval: tuple[float, float], coverage: int) -> Any:
    ends = np.log(degree_interval)
    se = (ends[1] - ends.mean()) / stats.norm.ppf(0.5 + coverage / 200)
    return np.exp(stats.norm.interval(0.95, ends.mean(), se))


def level_as_alpha(degree_interval: tuple[float, float], coverage: int) -> Any:
    ends = np.log(degree_interval)
    se = (ends[1] - ends.mean()) / stats.norm.ppf(0.5 + coverage / 200)
    return np.exp(stats.norm.interval(1 - coverage / 100, ends.mean(), se))


@exercise(
    Interval(decimals=3),
    "An interval for a contrast",
    hints=[
        "Refit with Degree as the reference, or give `t_test` the difference of two coefficients.",
        "`conf_int` gives 95% unless you pass `alpha`, the share left out: 0.05 for 95%.",
        "Find the interval on the log-odds scale, and then exponentiate both ends.",
    ],
    why="The estimate is close to normal on the log scale, so the interval is built there.",
    mistakes=[
        Mistake(
            "not-exponentiated",
            "That interval is for the log of the odds ratio. Exponentiate both ends.",
            lambda degree_interval: np.log(degree_interval),
        ),
        Mistake(
            "wrong-reference",
            "That compares the group with A Levels, the default reference, and not with Degree.",
            against_a_levels,
        ),
        Mistake(
            "covariance-dropped",
            "You added the variances of the two coefficients as though they were independent. "
            "Both are measured from the same reference, so their covariance counts.",
            contrast_covariance_dropped,
        ),
        Mistake(
            "wrong-level",
            "That is the default 95% interval. Give `conf_int` the `alpha` for your level.",
            at_default_level,
        ),
        Mistake(
            "level-for-alpha",
            "Far too narrow: `alpha` is the share that the interval leaves out, not its level.",
            level_as_alpha,
        ),
    ],
    points=3,
    reread="10-logistic-real-data#Contrasts between non-reference levels",
)
def degree_interval(smoking_model: Any, qualification: str, coverage: int) -> tuple[float, float]:
    """From `smoking_model`, give a {coverage}% Wald confidence interval for the odds ratio of
    smoking for {qualification} against Degree, between people of the same age."""
    terms = smoking_model.params.index
    own = terms == f"highest_qualification[T.{qualification}]"
    degree = terms == "highest_qualification[T.Degree]"
    contrast = smoking_model.t_test(1 * own - 1 * degree)
    low, high = np.exp(contrast.conf_int(alpha=1 - coverage / 100)[0])
    return low, high


def not_doubled(education_test: dict[str, float]) -> dict[str, float]:
    half = education_test["statistic"] / 2
    return {**education_test, "statistic": half, "p": stats.chi2.sf(half, education_test["df"])}


def one_df_a_level(education_test: dict[str, float]) -> dict[str, float]:
    df = education_test["df"] + 1
    return {**education_test, "df": df, "p": stats.chi2.sf(education_test["statistic"], df)}


def education_alone(smoking: pd.DataFrame) -> dict[str, float]:
    survey = smoking.assign(smokes=(smoking["smoke"] == "Yes").astype(int))
    alone = smf.logit("smokes ~ highest_qualification", data=survey).fit(disp=False)
    return {"statistic": alone.llr, "df": alone.df_model, "p": alone.llr_pvalue}


def age_tested(smoking: pd.DataFrame, smoking_model: Any) -> dict[str, float]:
    survey = smoking.assign(smokes=(smoking["smoke"] == "Yes").astype(int))
    alone = smf.logit("smokes ~ highest_qualification", data=survey).fit(disp=False)
    statistic = 2 * (smoking_model.llf - alone.llf)
    return {"statistic": statistic, "df": 1, "p": stats.chi2.sf(statistic, 1)}


def education_within_own(smoking_model: Any) -> dict[str, float]:
    """Follow-through: a mistaken model need not contain the solution's smaller one."""
    model, b = smoking_model.model, smoking_model.params
    kept = (b != 0) & ~b.index.str.contains("highest_qualification")
    smaller = type(model)(model.endog, model.exog[:, kept]).fit(disp=False)
    statistic = 2 * (smoking_model.llf - smaller.llf)
    df = smoking_model.df_model - smaller.df_model
    return {"statistic": statistic, "df": df, "p": stats.chi2.sf(statistic, df)}


@exercise(
    Values(statistic=Number(decimals=2), df=Count(), p=PValue(digits=2)),
    "Does education matter at all?",
    hints=[
        "Fit the model without the factor. Each fit's `llf` is its log-likelihood.",
        "Compare twice the difference with a chi-squared distribution, using `stats.chi2.sf`.",
    ],
    why="The test has a degree of freedom for each indicator that the smaller model leaves out.",
    mistakes=[
        Mistake(
            "levels-for-indicators",
            "You counted the levels. The degrees of freedom count the indicators.",
            one_df_a_level,
        ),
        Mistake(
            "overall-test",
            "That is the summary's test, which tests age as well as qualification.",
            lambda smoking_model: {
                "statistic": smoking_model.llr,
                "df": smoking_model.df_model,
                "p": smoking_model.llr_pvalue,
            },
        ),
        Mistake(
            "not-doubled", "The statistic is twice the difference in log-likelihoods.", not_doubled
        ),
        Mistake(
            "not-adjusted",
            "That tests qualification on its own. Age must be in both models.",
            education_alone,
        ),
        Mistake(
            "wrong-term-tested",
            "That tests age. The smaller model must keep age and leave out qualification.",
            age_tested,
        ),
    ],
    also=[Either(education_within_own)],
    points=2,
    reread="10-logistic-real-data#Testing a whole factor",
)
def education_test(smoking: pd.DataFrame) -> dict[str, float]:
    """Test whether highest qualification can be dropped from `smoking_model`, keeping age, with a
    likelihood-ratio test. Give the `statistic`, its degrees of freedom `df` and the p-value `p`."""
    survey = smoking.assign(smokes=(smoking["smoke"] == "Yes").astype(int))
    age_only = smf.logit("smokes ~ age", data=survey).fit(disp=False)
    both = smf.logit("smokes ~ highest_qualification + age", data=survey).fit(disp=False)
    statistic = 2 * (both.llf - age_only.llf)  # both is smoking_model again
    df = both.df_model - age_only.df_model
    return {"statistic": statistic, "df": df, "p": stats.chi2.sf(statistic, df)}


@exercise(
    Probability(),
    "One person's probability",
    hints=["`predict` takes a data frame of one row, and returns a probability."],
    why="An odds ratio is the same at every age, but a probability needs all the predictors.",
    mistakes=[
        Mistake(
            "odds-for-probability",
            "That is the odds. One more step turns it into a probability.",
            lambda person_smokes: person_smokes / (1 - person_smokes),
        ),
        Mistake(
            "log-odds-for-probability",
            "That is the log-odds. Turn it into odds, and then into a probability.",
            lambda person_smokes: np.log(person_smokes / (1 - person_smokes)),
        ),
        Mistake(
            "converted-twice",
            "`predict` already returns a probability. You converted it a second time.",
            lambda person_smokes: 1 / (1 + np.exp(-person_smokes)),
        ),
    ],
    points=2,
    reread="10-logistic-real-data#Adjusting for a numeric predictor",
)
def person_smokes(smoking_model: Any, qualification: str, person_age: int) -> float:
    """What probability of smoking does `smoking_model` give a person aged {person_age} in the
    {qualification} group?"""
    person = pd.DataFrame({"highest_qualification": [qualification], "age": [person_age]})
    return smoking_model.predict(person).item()


@exercise(
    Written(),
    "Why did the odds ratio move?",
    hints=["Compare the mean ages of the two groups, and look at the sign of age's coefficient."],
    why="Age goes with both qualification and smoking, so leaving it out mixes the two together.",
    rubric=[
        "1 point: reads the adjusted ratio as a ratio of odds, not of probabilities, between "
        "people of the same age.",
        "1 point: shows from the data that the No Qualification group is older, and that older "
        "people smoke less.",
        "1 point: concludes that age masks the difference in the crude ratio, and claims no cause.",
    ],
    points=3,
    reread="10-logistic-real-data#Confounding",
)
def ratios_explained(
    smoking: pd.DataFrame, smoking_model: Any, unqualified_ratios: dict[str, float]
) -> str:
    """In four or five sentences, say what the adjusted value in `unqualified_ratios` means, and use
    figures from your data to explain why it differs from the crude one. Does it show that gaining
    A Levels would make someone less likely to smoke?"""
    ages = smoking.groupby("highest_qualification", observed=True)["age"].mean()
    return (
        "Between people of the same age, the odds of smoking with no qualification are "
        f"{unqualified_ratios['adjusted']:.2f} times the odds with A Levels. The unqualified are "
        f"older ({ages['No Qualification']:.0f} on average, against {ages['A Levels']:.0f}), and "
        f"ten more years multiply the odds by {np.exp(10 * smoking_model.params['age']):.2f}. So "
        f"age masks the difference in the crude ratio, {unqualified_ratios['crude']:.2f}. This is "
        "a survey, and the groups differ in other ways, such as income, so it shows no cause."
    )
