"""Drill: moving between probabilities, odds and log-odds."""

import numpy as np

from refcell import Assignment, Between, Mistake, Number, Probability, exercise
from refcell.procedures import fitted, log, log_odds, probability

assignment = Assignment(
    "Odds and probabilities",
    "Subscriptions renewed, by plan. The numbers are made up.",
    samples={},
    quantities={
        "p": Between(0.08, 0.92, 0.01),
        "ratio": Between(0.3, 4.0, 0.1),
        "intercept": Between(-2.0, 1.0, 0.05),
        "shift": Between(-1.5, 1.5, 0.05),
    },
)


@exercise(
    Number(decimals=3),
    "From a probability to odds",
    hints=["Odds compare the chance that it happens with the chance that it does not."],
    why="The odds are $p / (1 - p)$: renewals for each subscription that lapses.",
    mistakes=[
        Mistake("event-flipped", "Those are the odds against renewing.", lambda odds: 1 / odds),
        Mistake(
            "not-exponentiated",
            "Those are the log-odds. The odds need no logarithm.",
            lambda odds: np.log(odds),
        ),
        Mistake(
            "odds-formula-reversed",
            "Dividing by `1 + p` turns odds into a probability. You need the other direction.",
            lambda p: p / (1 + p),
        ),
        Mistake(
            "probability-as-odds",
            "That is the probability itself. Compare it with the probability of not renewing.",
            lambda p: p,
        ),
        Mistake(
            "complement-for-odds",
            "That is the probability of not renewing. The odds are a ratio of two probabilities.",
            lambda p: 1 - p,
        ),
    ],
    reread="09-logistic-factors#Probability, odds and log-odds",
)
def odds(p: float) -> float:
    """A subscriber renews with probability **{p}**. What are the odds of renewing?"""
    return p / (1 - p)


@exercise(
    Probability(decimals=3),
    "From coefficients to a probability",
    hints=[
        "Add the coefficients that apply. The sum is the log-odds.",
        r"Exponentiate for the odds. Then $p = \text{odds} / (1 + \text{odds})$.",
    ],
    why="Coefficients add on the log-odds scale, so add first and convert last.",
    procedure=lambda intercept, shift: probability(
        fitted({"Intercept": intercept, "Plan[T.Premium]": shift}, Plan="Premium")
    ),
    reread="09-logistic-factors#From coefficients to probabilities",
)
def fitted_probability(intercept: float, shift: float) -> float:
    """A logistic model for renewing, `Renewed ~ Plan`, has the intercept **{intercept}**, and the
    coefficient **{shift}** for `Plan[T.Premium]`. What is the probability that a Premium
    subscriber renews?"""
    premium_odds = np.exp(intercept + shift)
    return premium_odds / (1 + premium_odds)


@exercise(
    Probability(decimals=3),
    "Apply an odds ratio",
    hints=[
        "An odds ratio multiplies odds, so turn the probability into odds first.",
        r"Multiply, and then go back with $p = \text{odds} / (1 + \text{odds})$.",
    ],
    why="An odds ratio acts on odds, so its effect on a probability depends on the starting point.",
    procedure=lambda p, ratio: probability(
        fitted({"Intercept": log_odds(p), "Plan[T.Premium]": log(ratio)}, Plan="Premium")
    ),
    reread="09-logistic-factors#An odds ratio is not a ratio of probabilities",
)
def moved_probability(p: float, ratio: float) -> float:
    """A Basic subscriber renews with probability **{p}**. The odds ratio for Premium against
    Basic is **{ratio}**. What is the probability that a Premium subscriber renews?"""
    premium_odds = ratio * p / (1 - p)
    return premium_odds / (1 + premium_odds)
