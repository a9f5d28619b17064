"""Drill: reading one group's line from a table of coefficients."""

from typing import Any

from refcell import Assignment, Between, Mistake, Number, Values, exercise
from refcell.procedures import fitted, line

assignment = Assignment(
    "A group's line",
    "Seedlings' heights, by age and soil. The numbers are made up.",
    samples={},
    quantities={
        "intercept": Between(6.0, 12.0, 0.05),
        "slope": Between(1.5, 3.5, 0.05),
        "loam_shift": Between(0.5, 4.0, 0.05),
        "sand_shift": Between(-4.0, -0.5, 0.05),
        "loam_tilt": Between(0.2, 1.2, 0.05),
        "sand_tilt": Between(-1.2, -0.2, 0.05),
        "weeks": Between(2, 9, 1),
    },
)

LINE = Values(intercept=Number(decimals=2), slope=Number(decimals=2))


def soil_model(
    intercept: float, slope: float, shifts: dict[str, float], tilts: dict[str, float]
) -> dict[str, float]:
    model = {"Intercept": intercept, "Weeks": slope}
    model |= {f"Soil[T.{soil}]": shift for soil, shift in shifts.items()}
    return model | {f"Weeks:Soil[T.{soil}]": tilt for soil, tilt in tilts.items()}


def parallel_steps(intercept: float, slope: float, loam_shift: float, sand_shift: float) -> Any:
    model = soil_model(intercept, slope, {"Loam": loam_shift, "Sand": sand_shift}, {})
    return line(model, "Weeks", Soil="Sand")


@exercise(
    LINE,
    "A parallel line",
    hints=[
        "For a seedling in sand, `Soil[T.Sand]` is 1 and `Soil[T.Loam]` is 0.",
        "Gather the terms that do not multiply `Weeks`: together they are the intercept.",
    ],
    why="With no interaction, an indicator moves the line up or down and leaves its slope alone.",
    procedure=parallel_steps,
    mistakes=[
        Mistake(
            "shift-added-to-slope",
            "That adds the shift to the slope. It does not multiply `Weeks`.",
            lambda parallel_line, slope, sand_shift: {**parallel_line, "slope": slope + sand_shift},
            about=["slope"],
        ),
    ],
    reread="04-many-levels#Six parallel lines",
)
def parallel_line(intercept: float, slope: float, sand_shift: float) -> dict[str, float]:
    """Seedlings grow in clay, loam or sand. The model `Height ~ Weeks + Soil` gives:

    | Term | Coefficient |
    |:--|--:|
    | `Intercept` | {intercept} |
    | `Soil[T.Loam]` | {loam_shift} |
    | `Soil[T.Sand]` | {sand_shift} |
    | `Weeks` | {slope} |

    What are the intercept and slope of the line for **sand**?"""
    return {"intercept": intercept + sand_shift, "slope": slope}


def own_steps(
    intercept: float,
    slope: float,
    loam_shift: float,
    sand_shift: float,
    loam_tilt: float,
    sand_tilt: float,
) -> Any:
    shifts, tilts = {"Loam": loam_shift, "Sand": sand_shift}, {"Loam": loam_tilt, "Sand": sand_tilt}
    return line(soil_model(intercept, slope, shifts, tilts), "Weeks", Soil="Loam")


@exercise(
    LINE,
    "A line with its own slope",
    hints=[
        "Keep the terms for loam and those that every soil shares. The terms for sand are 0.",
        "Two of those terms multiply `Weeks`, and two do not.",
    ],
    why="Both of loam's coefficients are differences from clay, so each is added to clay's.",
    procedure=own_steps,
    reread="05-a-line-for-each-level#Twelve coefficients, six lines",
)
def own_line(
    intercept: float, slope: float, loam_shift: float, loam_tilt: float
) -> dict[str, float]:
    """Seedlings grow in clay, loam or sand. The model `Height ~ Weeks * Soil` gives:

    | Term | Coefficient |
    |:--|--:|
    | `Intercept` | {intercept} |
    | `Soil[T.Loam]` | {loam_shift} |
    | `Soil[T.Sand]` | {sand_shift} |
    | `Weeks` | {slope} |
    | `Weeks:Soil[T.Loam]` | {loam_tilt} |
    | `Weeks:Soil[T.Sand]` | {sand_tilt} |

    What are the intercept and slope of the line for **loam**?"""
    return {"intercept": intercept + loam_shift, "slope": slope + loam_tilt}


@exercise(
    Number(decimals=2),
    "A point on the line",
    hints=[
        "Find the intercept and slope of the line for sand first.",
        "The height is that intercept, plus that slope times the age.",
    ],
    why="The interaction is part of the slope, so it is multiplied by the age as well.",
    procedure=lambda intercept, slope, sand_shift, sand_tilt, weeks: fitted(
        soil_model(intercept, slope, {"Sand": sand_shift}, {"Sand": sand_tilt}),
        Soil="Sand",
        Weeks=weeks,
    ),
    mistakes=[
        Mistake(
            "interaction-as-shift",
            "That adds the interaction once. It is part of the slope, so it multiplies `Weeks`.",
            lambda height, sand_tilt, weeks: height - sand_tilt * weeks + sand_tilt,
        ),
        Mistake(
            "intercept-shift-forgotten",
            "That starts from the reference soil's intercept. Sand has a shift of its own.",
            lambda height, sand_shift: height - sand_shift,
        ),
    ],
    reread="05-a-line-for-each-level#Twelve coefficients, six lines",
)
def height(
    intercept: float, slope: float, sand_shift: float, sand_tilt: float, weeks: int
) -> float:
    """Seedlings grow in clay or sand. For height in cm, the model `Height ~ Weeks * Soil` gives:

    | Term | Coefficient |
    |:--|--:|
    | `Intercept` | {intercept} |
    | `Soil[T.Sand]` | {sand_shift} |
    | `Weeks` | {slope} |
    | `Weeks:Soil[T.Sand]` | {sand_tilt} |

    What height does it predict for a seedling in **sand** after **{weeks}** weeks?"""
    return (intercept + sand_shift) + (slope + sand_tilt) * weeks
