import pandas as pd
import pytest

from refcell.errors import RefcellError
from refcell.exercises.content import CODEBOOK, bundled_content
from refcell.exercises.data import dataset_names, load
from refcell.sheets.data_set import read_codebook

CONTENT = bundled_content()


@pytest.mark.parametrize("name", dataset_names(CONTENT))
def test_shipped_sets_load_as_pandas_reads_them_with_the_codebooks_levels(name):
    entry = read_codebook(CONTENT / CODEBOOK)[name]
    levels = entry.get("levels", {})
    expected = pd.read_csv(
        CONTENT / "datasets" / f"{name}.csv",
        keep_default_na=False,
        na_values=[""],
        dtype={column: pd.CategoricalDtype(order) for column, order in levels.items()},
    )
    frame = load(name, CONTENT)
    pd.testing.assert_frame_equal(frame, expected, check_exact=True)
    assert list(frame) == list(entry["columns"])
    assert {column: list(frame[column].cat.categories) for column in levels} == levels


def test_reference_levels_are_rs_and_not_alphabetical():
    assert list(load("UCBAdmissions", CONTENT).Gender.cat.categories) == ["Male", "Female"]
    assert list(load("cars93", CONTENT).Origin.cat.categories) == ["USA", "non-USA"]


def test_none_is_a_level_of_airbags():
    counts = load("Cars93", CONTENT).AirBags.value_counts(dropna=False).to_dict()
    assert counts == {"Driver & Passenger": 16, "Driver only": 43, "None": 34}


def test_each_load_is_a_fresh_copy():
    cats = load("cats", CONTENT)
    cats.loc[0, "Hwt"] = -1
    assert load("cats", CONTENT).Hwt[0] == 7


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(RefcellError, match="Did you mean 'cats'"):
        load("cat", CONTENT)
