"""Drill: comparing two levels when neither is the reference."""

from typing import Any

import numpy as np

from refcell import Assignment, Between, Mistake, Number, exercise, procedures

assignment = Assignment(
    "Contrasts",
    "Shops in three regions. The numbers are made up.",
    samples={},
    quantities={
        "north": Between(-1.5, 1.5, 0.05),
        "south": Between(-1.5, 1.5, 0.05),
        "north_variance": Between(0.1, 0.3, 0.01),
        "south_variance": Between(0.1, 0.3, 0.01),
        "covariance": Between(0.02, 0.08, 0.01),
    },
)


def north_against_south(north: float, south: float) -> Any:
    model = {"Region[T.North]": north, "Region[T.South]": south}
    return procedures.gap(model, "Region", "North", "South")


@exercise(
    Number(decimals=2),
    "The gap between two levels",
    hints=["Write down each region's fitted mean. The intercept cancels when you subtract."],
    why="Both coefficients are measured from East, so their difference is North minus South.",
    procedure=north_against_south,
    mistakes=[
        Mistake("contrast-reversed", "That is South minus North.", lambda gap: -gap),
        Mistake(
            "shifts-added",
            "That adds the coefficients. A comparison is a difference.",
            lambda north, south: north + south,
        ),
    ],
    reread="04-many-levels#Changing the reference level",
)
def gap(north: float, south: float) -> float:
    """In the linear model `Rating ~ Region`, East is the reference. The coefficient of North is
    **{north}** and that of South is **{south}**. What is the fitted mean for North minus that for
    South?"""
    return north - south


@exercise(
    Number(decimals=3),
    "An odds ratio between two levels",
    hints=[
        "The coefficients are differences in log-odds, each from East.",
        "Subtract on the log-odds scale, and exponentiate last.",
    ],
    why="Log-odds subtract, so odds ratios divide: $e^{a - b} = e^a / e^b$.",
    procedure=lambda north, south: procedures.odds_ratio(north_against_south(north, south)),
    reread="09-logistic-factors#Comparing two non-reference levels",
)
def odds_ratio(north: float, south: float) -> float:
    """In the logistic model `Bought ~ Region`, East is the reference. The coefficient of North is
    **{north}** and that of South is **{south}**. What is the odds ratio for North against
    South?"""
    return np.exp(north - south)


@exercise(
    Number(decimals=3),
    "The standard error of a gap",
    hints=[
        "The two estimates are correlated, because both are measured from East.",
        r"$\text{Var}(a - b) = \text{Var}(a) + \text{Var}(b) - 2\,\text{Cov}(a, b)$.",
    ],
    why="Any error in East's mean is in both coefficients, and cancels from their difference.",
    mistakes=[
        Mistake(
            "covariance-dropped",
            "That treats the two estimates as independent, but they share a reference.",
            lambda north_variance, south_variance: np.sqrt(north_variance + south_variance),
        ),
        Mistake(
            "covariance-added",
            "That is the standard error of their sum. Check the sign of the covariance term.",
            lambda gap_error, covariance: np.sqrt(gap_error**2 + 4 * covariance),
        ),
        Mistake(
            "covariance-once",
            "The covariance enters the variance of a difference twice.",
            lambda gap_error, covariance: np.sqrt(gap_error**2 + covariance),
        ),
        Mistake(
            "variance-for-standard-error",
            "That is the variance. One more step gives the standard error.",
            lambda gap_error: gap_error**2,
        ),
        Mistake(
            "standard-errors-added",
            "That adds the two standard errors. Work with the variances and the covariance.",
            lambda north_variance, south_variance: (
                np.sqrt(north_variance) + np.sqrt(south_variance)
            ),
        ),
        Mistake(
            "variances-subtracted",
            "That subtracts one variance from the other. Both add to the uncertainty of a gap.",
            lambda north_variance, south_variance: np.sqrt(abs(north_variance - south_variance)),
        ),
    ],
    reread="10-logistic-real-data#Contrasts between non-reference levels",
)
def gap_error(north_variance: float, south_variance: float, covariance: float) -> float:
    """In a model with East as the reference, the coefficient of North has variance
    **{north_variance}** and that of South has variance **{south_variance}**. Their covariance is
    **{covariance}**. What is the standard error of North minus South?"""
    return np.sqrt(north_variance + south_variance - 2 * covariance)
