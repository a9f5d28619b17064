"""Drill: rewriting a model's coefficients for another reference level."""

from refcell import Assignment, Between, Mistake, Number, Values, exercise, procedures
from refcell.procedures import fitted, gap, slope_gap

assignment = Assignment(
    "Changing the reference",
    "Journey times, by way of travelling. The numbers are made up.",
    samples={},
    quantities={
        "intercept": Between(25.0, 40.0, 0.25),
        "car": Between(-12.0, -1.0, 0.25),
        "walk": Between(1.0, 15.0, 0.25),
        "slope": Between(3.0, 5.0, 0.05),
        "car_tilt": Between(-2.0, -0.3, 0.05),
        "walk_tilt": Between(6.0, 9.0, 0.05),
    },
)

HUNDREDTHS = Number(decimals=2)


def mean_steps(intercept: float, car: float, walk: float) -> dict[str, float]:
    model = {"Intercept": intercept, "Travel[T.Car]": car, "Travel[T.Walk]": walk}
    shifts = {way.lower(): gap(model, "Travel", way, "Car") for way in ["Bus", "Walk"]}
    return {"intercept": fitted(model, Travel="Car"), **shifts}


@exercise(
    Values(intercept=HUNDREDTHS, bus=HUNDREDTHS, walk=HUNDREDTHS),
    "The same means from a new reference",
    hints=[
        "Work out the three fitted means first. A new reference does not change them.",
        "The new intercept is the mean for Car. Each coefficient is a mean minus that one.",
    ],
    why="The fit stays where it is: only the level that the others are measured from has moved.",
    procedure=mean_steps,
    mistakes=[
        Mistake(
            "old-reference-kept",
            "`walk` still compares Walk with Bus. Every coefficient now compares with Car.",
            lambda from_car, walk: {**from_car, "walk": walk},
            about=["walk"],
        ),
        Mistake(
            "intercept-unchanged",
            "The intercept is the reference level's mean, so it changes with the reference.",
            lambda from_car, intercept: {**from_car, "intercept": intercept},
            about=["intercept"],
        ),
    ],
    reread="04-many-levels#Changing the reference level",
)
def from_car(intercept: float, car: float, walk: float) -> dict[str, float]:
    """With Bus as the reference, the model `Minutes ~ Travel` gives:

    | Term | Coefficient |
    |:--|--:|
    | `Intercept` | {intercept} |
    | `Travel[T.Car]` | {car} |
    | `Travel[T.Walk]` | {walk} |

    It is fitted again with **Car** as the reference. What are the new intercept and the
    coefficients of Bus and Walk?"""
    bus_mean, car_mean, walk_mean = intercept, intercept + car, intercept + walk
    return {"intercept": car_mean, "bus": bus_mean - car_mean, "walk": walk_mean - car_mean}


def slope_steps(slope: float, car_tilt: float, walk_tilt: float) -> dict[str, float]:
    model = {"Km": slope, "Km:Travel[T.Car]": car_tilt, "Km:Travel[T.Walk]": walk_tilt}
    return {
        "km": procedures.slope(model, "Km", Travel="Walk"),
        "km_bus": slope_gap(model, "Km", "Travel", "Bus", "Walk"),
        "km_car": slope_gap(model, "Km", "Travel", "Car", "Walk"),
    }


@exercise(
    Values(km=HUNDREDTHS, km_bus=HUNDREDTHS, km_car=HUNDREDTHS),
    "The same slopes from a new reference",
    hints=[
        "Work out the three slopes first. A new reference does not change them.",
        "`Km` is now the slope for Walk. Each interaction is a slope minus that one.",
    ],
    why="Slopes follow the same rule as intercepts: each is measured from the reference level's.",
    procedure=slope_steps,
    mistakes=[
        Mistake(
            "old-reference-kept",
            "`km_car` still compares Car with Bus. Every interaction now compares with Walk.",
            lambda from_walk, car_tilt: {**from_walk, "km_car": car_tilt},
            about=["km_car"],
        ),
        Mistake(
            "slope-unchanged",
            "With an interaction, `Km` is the reference level's slope, so it changes too.",
            lambda from_walk, slope: {**from_walk, "km": slope},
            about=["km"],
        ),
    ],
    reread="05-a-line-for-each-level#The same lines from another reference",
)
def from_walk(slope: float, car_tilt: float, walk_tilt: float) -> dict[str, float]:
    """With Bus as the reference, the model `Minutes ~ Km * Travel` has these slope terms:

    | Term | Coefficient |
    |:--|--:|
    | `Km` | {slope} |
    | `Km:Travel[T.Car]` | {car_tilt} |
    | `Km:Travel[T.Walk]` | {walk_tilt} |

    It is fitted again with **Walk** as the reference. What are the new coefficients of `Km`,
    `Km:Travel[T.Bus]` and `Km:Travel[T.Car]`?"""
    bus_slope, car_slope, walk_slope = slope, slope + car_tilt, slope + walk_tilt
    return {"km": walk_slope, "km_bus": bus_slope - walk_slope, "km_car": car_slope - walk_slope}
