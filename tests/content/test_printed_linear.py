"""What chapters 1 to 5 compute, against every number that the linear text prints."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from chapter_values import chapter_values

PRINTED = json.loads((Path(__file__).parent / "figures" / "printed_linear.json").read_text())

# Each printed table, as the chapter that fits it and the variable that holds the fit.
FITS = {
    "cats_sex": ("01-two-groups", "sex_only"),
    "cats_additive": ("02-parallel-lines", "additive"),
    "mtcars_additive": ("02-parallel-lines", "power_model"),
    "cats_interaction": ("03-interactions", "interaction"),
    "cars93_additive": ("04-many-levels", "from_compact"),
    "cars93_additive_van": ("04-many-levels", "from_van"),
    "cars93_interaction": ("05-a-line-for-each-level", "from_compact"),
    "cars93_interaction_van": ("05-a-line-for-each-level", "from_van"),
}


def fit(table):
    stem, variable = FITS[table]
    return chapter_values(stem)[variable]


def shown(table):
    """The coefficient table as the chapter displays it, with R's names for the terms."""
    rows = fit(table).summary2().tables[1]
    names = rows.index.str.replace(r"\[T\.(\w+)\]", r"\1", regex=True)
    return rows.set_axis(names.str.replace("Intercept", "(Intercept)"))


def rounds_to(text):
    """Within half a unit of the last printed digit."""
    return pytest.approx(float(text), abs=0.5 * 10.0 ** Decimal(text).as_tuple().exponent, rel=0)


def estimate(table, term):
    return fit(table).params[term]


PROSE = {
    "cats rows": lambda: len(chapter_values("01-two-groups")["cats"]),
    "female mean Hwt": lambda: chapter_values("01-two-groups")["hearts"].loc["F", "mean"],
    "male minus female mean": lambda: chapter_values("01-two-groups")["mean_gap"],
    "cats additive intercept": lambda: estimate("cats_additive", "Intercept"),
    "cats additive slope": lambda: estimate("cats_additive", "Bwt"),
    "cats additive SexM": lambda: estimate("cats_additive", "Sex[T.M]"),
    "cats additive SexM p": lambda: fit("cats_additive").pvalues["Sex[T.M]"],
    "mtcars am": lambda: estimate("mtcars_additive", "am"),
    "cats interaction SexM p": lambda: fit("cats_interaction").pvalues["Sex[T.M]"],
    "Compact intercept": lambda: estimate("cars93_additive", "Intercept"),
    "Large shift": lambda: estimate("cars93_additive", "Type[T.Large]"),
    "Midsize shift": lambda: estimate("cars93_additive", "Type[T.Midsize]"),
    "Van shift": lambda: estimate("cars93_additive", "Type[T.Van]"),
    "Van intercept": lambda: estimate("cars93_additive_van", "Intercept"),
    "Midsize shift from Van": lambda: estimate("cars93_additive_van", "Type[T.Midsize]"),
    "Midsize intercept, Compact reference": lambda: chapter_values("04-many-levels")[
        "midsize_from_compact"
    ],
    "Midsize intercept, Van reference": lambda: chapter_values("04-many-levels")[
        "midsize_from_van"
    ],
    "terms added by Type with interaction": lambda: len(
        fit("cars93_interaction").params.filter(like="Type")
    ),
    "fastfood rows": lambda: len(chapter_values("08-fastfood")["fastfood"]),
}


@pytest.mark.parametrize("table", FITS)
def test_each_table_has_the_printed_rows_and_numbers(table):
    printed = {
        term.replace("Type2", "Type"): [rounds_to(text) for text in numbers]
        for name, term, *numbers in PRINTED["tables"]
        if name == table
    }
    computed = {term: list(row.iloc[:4]) for term, row in shown(table).iterrows()}
    assert computed == printed


def test_no_printed_table_is_left_out():
    assert {row[0] for row in PRINTED["tables"]} == set(FITS)


@pytest.mark.parametrize(("what", "text"), PRINTED["prose"])
def test_each_number_in_the_prose(what, text):
    assert PROSE[what]() == rounds_to(text)
