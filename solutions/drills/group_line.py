"""Drill: reading one group's line from a table of coefficients."""

from refcell import Assignment, Between, Mistake, Number, Values, exercise

assignment = Assignment(
    "A group's line",
    "Seedlings' heights, by age and soil. The numbers are made up.",
    samples={},
    quantities={
        "intercept": Between(6.0, 12.0, 0.1),
        "slope": Between(1.5, 3.5, 0.1),
        "loam_shift": Between(0.5, 4.0, 0.1),
        "sand_shift": Between(-4.0, -0.5, 0.1),
        "loam_tilt": Between(0.2, 1.2, 0.1),
        "sand_tilt": Between(-1.2, -0.2, 0.1),
        "weeks": Between(2, 9, 1),
    },
)

LINE = Values(intercept=Number(decimals=1), slope=Number(decimals=1))


@exercise(
    LINE,
    "A parallel line",
    hints=[
        "For a seedling in sand, `Soil[T.Sand]` is 1 and `Soil[T.Loam]` is 0.",
        "Gather the terms that do not multiply `Weeks`: together they are the intercept.",
    ],
    why="With no interaction, an indicator moves the line up or down and leaves its slope alone.",
    mistakes=[
        Mistake(
            "reference-forgotten",
            "That intercept is only the shift from the reference soil's line.",
            lambda sand_shift, slope: {"intercept": sand_shift, "slope": slope},
        ),
        Mistake(
            "shift-as-slope",
            "You added the shift to the slope. It does not multiply `Weeks`.",
            lambda intercept, slope, sand_shift: {
                "intercept": intercept,
                "slope": slope + sand_shift,
            },
        ),
        Mistake(
            "reference-line",
            "That is the line for clay, the reference soil.",
            lambda intercept, slope: {"intercept": intercept, "slope": slope},
        ),
    ],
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


@exercise(
    LINE,
    "A line with its own slope",
    hints=[
        "Keep the terms for loam and those that every soil shares. The terms for sand are 0.",
        "Two of those terms multiply `Weeks`, and two do not.",
    ],
    why="Both of loam's coefficients are differences from clay, so each is added to clay's.",
    mistakes=[
        Mistake(
            "reference-forgotten",
            "Those are loam's differences from the reference soil, not its line.",
            lambda loam_shift, loam_tilt: {"intercept": loam_shift, "slope": loam_tilt},
        ),
        Mistake(
            "shift-as-slope",
            "That slope is only how much steeper loam's line is than the reference soil's.",
            lambda own_line, loam_tilt: {**own_line, "slope": loam_tilt},
        ),
        Mistake(
            "interaction-missing",
            "That is the reference soil's slope. The interaction changes it for loam.",
            lambda own_line, slope: {**own_line, "slope": slope},
        ),
    ],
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
    Number(decimals=1),
    "A point on the line",
    hints=[
        "Find the intercept and slope of the line for sand first.",
        "The height is that intercept, plus that slope times the age.",
    ],
    why="The interaction is part of the slope, so it is multiplied by the age as well.",
    mistakes=[
        Mistake(
            "interaction-missing",
            "That uses the reference soil's slope. The interaction changes it for sand.",
            lambda height, sand_tilt, weeks: height - sand_tilt * weeks,
        ),
        Mistake(
            "interaction-as-shift",
            "You added the interaction once. It is part of the slope, so it multiplies `Weeks`.",
            lambda height, sand_tilt, weeks: height - sand_tilt * weeks + sand_tilt,
        ),
        Mistake(
            "shift-forgotten",
            "The slope is right, but the line starts from the reference soil's intercept.",
            lambda height, sand_shift: height - sand_shift,
        ),
    ],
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
