"""Drill: turning a factor into indicator columns."""

from itertools import product

import pandas as pd

from refcell import Assignment, Between, Count, Mistake, OneOf, Table, exercise

WAYS = ["Bus", "Car", "Cycle", "Walk"]
# Every level appears, or a column of zeros could stand for more than one of them.
SURVEYS = [", ".join(five) for five in product(WAYS, repeat=5) if set(five) == set(WAYS)]

assignment = Assignment(
    "Coding a factor",
    "Write out indicator columns, and count coefficients.",
    samples={},
    quantities={
        "reference": OneOf(WAYS),
        "answers": OneOf(SURVEYS),
        "regions": Between(3, 15, 1),
        "styles": Between(2, 7, 1),
    },
)


@exercise(
    Table(decimals=0),
    "Write out the indicators",
    hints=[
        "Every level but the reference gets a column.",
        "A row has a 1 under its own level and 0 elsewhere. A row in the reference level is all 0.",
    ],
    why="The reference needs no column: it is the row of zeros, which the intercept describes.",
    reread="04-many-levels#The coding table",
)
def indicators(answers: str, reference: str) -> pd.DataFrame:
    """The factor `Travel` has the levels Bus, Car, Cycle and Walk. Five commuters answer, in
    order: **{answers}**.

    With **{reference}** as the reference level, write out the indicator columns for these five
    rows. Name each column after its level, as in `pd.DataFrame({"Tram": [0, 1, 0, 0, 0], ...})`,
    and leave out the intercept."""
    travel = pd.Series(answers.split(", "))
    others = [way for way in ["Bus", "Car", "Cycle", "Walk"] if way != reference]
    return pd.DataFrame({way: (travel == way).astype(int) for way in others})


@exercise(
    Count(),
    "Count the coefficients",
    hints=[
        "Count the intercept, then the slope, then each factor's indicators.",
        "A factor with $K$ levels adds $K - 1$ indicators.",
    ],
    why="Each factor has a reference level of its own, and the one intercept covers both.",
    mistakes=[
        Mistake(
            "dummy-trap",
            "That is the count with an indicator for every level. A reference level has none.",
            lambda regions, styles: 2 + regions + styles,
        ),
        Mistake(
            "intercept-forgotten",
            "One short. Did you count both the intercept and the slope of `Area`?",
            lambda additive_count: additive_count - 1,
        ),
        Mistake(
            "factor-as-number",
            "That is one coefficient for each variable. A factor can need several.",
            lambda: 4,
        ),
        Mistake(
            "one-reference",
            "One too many. Has each of the two factors a reference level of its own?",
            lambda additive_count: additive_count + 1,
        ),
        Mistake(
            "indicators-only",
            "That is the number of indicators alone. The model has other coefficients too.",
            lambda additive_count: additive_count - 2,
        ),
        Mistake(
            "levels-multiplied",
            "That is the number of combinations of levels. With `+`, each factor is coded alone.",
            lambda regions, styles: regions * styles,
        ),
    ],
    reread="04-many-levels#The coding table",
)
def additive_count(regions: int, styles: int) -> int:
    """House prices are modelled as `Price ~ Area + Region + Style`. `Area` is a number, `Region`
    has **{regions}** levels and `Style` has **{styles}**. How many coefficients does the model
    have, counting the intercept?"""
    intercept_and_slope = 2
    return intercept_and_slope + (regions - 1) + (styles - 1)


@exercise(
    Count(),
    "Count them with an interaction",
    hints=[
        "`Area * Region` stands for `Area + Region + Area:Region`.",
        "The interaction has a column for each indicator of `Region`: that indicator times `Area`.",
    ],
    why="Each region gets its own line, and a line takes two numbers.",
    mistakes=[
        Mistake(
            "interaction-missing",
            "That is the count for parallel lines. The `*` lets the slopes differ too.",
            lambda regions: regions + 1,
        ),
        Mistake(
            "interaction-as-one-column",
            "That is the count if the interaction had one column. It has one for each indicator.",
            lambda regions: regions + 2,
        ),
        Mistake(
            "dummy-trap",
            "That is the count if the reference region had a shift and a change of slope too.",
            lambda regions: 2 + 2 * regions,
        ),
        Mistake(
            "intercept-forgotten",
            "One short. Did you count both the intercept and the slope of `Area`?",
            lambda interaction_count: interaction_count - 1,
        ),
        Mistake(
            "reference-counted",
            "One too many. The reference region has neither a shift nor a change of slope.",
            lambda interaction_count: interaction_count + 1,
        ),
    ],
    reread="04-many-levels#The coding table",
)
def interaction_count(regions: int) -> int:
    """House prices are modelled as `Price ~ Area * Region`. `Area` is a number and `Region` has
    **{regions}** levels. How many coefficients does the model have, counting the intercept?"""
    intercept_and_slope = 2
    shifts = changes_of_slope = regions - 1
    return intercept_and_slope + shifts + changes_of_slope
