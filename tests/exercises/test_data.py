import csv
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refcell.errors import RefcellError
from refcell.exercises.content import bundled_content
from refcell.exercises.data import codebook, dataset_names, load
from refcell.sheets import sheet

CONTENT = bundled_content()
CODEBOOK = """
[own.columns]
Dose = "mg"
[own.levels]
Group = ["Placebo", "None", "Café"]
"""
CLEAN = "Group,Dose,Cost\nCafé,1.5,1200\nNone,,30\nPlacebo,2.25,4\n"


def load_own(folder, content, book=CODEBOOK):
    (folder / "datasets").mkdir(exist_ok=True)
    (folder / "datasets/codebook.toml").write_text(book, encoding="utf-8")
    saved = content.encode() if isinstance(content, str) else content
    (folder / "datasets/own.csv").write_bytes(saved)
    return load("own", folder)


@pytest.mark.parametrize("name", dataset_names(CONTENT))
def test_shipped_sets_load_as_pandas_reads_them_with_the_codebooks_levels(name):
    entry = codebook(CONTENT)[name]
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


SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": "Group;Dose;Cost\nCafé;1,5;1.200\nNone;;30\nPlacebo;2,25;4",
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands spaces": CLEAN.replace("1200", "1\xa0200"),
    "title": "Trial, second year\n\n" + CLEAN.replace(",", ";"),
    "padded title": "Trial,,\n,,\n" + CLEAN,
    "remarks": "sep=,\n# Exported today\n" + CLEAN,
    "empty rows and columns": CLEAN.replace("\n", ",\n,,,\n  \n"),
    "spaces": CLEAN.replace(",", " , ").replace("None", '"None\xa0"'),
    "header case": CLEAN.replace("Group,Dose", "GROUP,dose"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    **{spelt: CLEAN.replace(",,", f",{spelt},") for spelt in ["NA", "#N/A", "n/a", ".", "None"]},
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, way):
    expected = pd.DataFrame(
        {
            "Group": pd.Categorical(["Café", "None", "Placebo"], ["Placebo", "None", "Café"]),
            "Dose": [1.5, np.nan, 2.25],
            "Cost": [1200, 30, 4],
        }
    )
    pd.testing.assert_frame_equal(load_own(tmp_path, SAVED[way]), expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("Placebo", "placebo"), "line 4: Group is 'placebo', not one of"),
        (CLEAN.replace("30", "#DIV/0!"), "line 3: Cost is '#DIV/0!', not a number"),
        (CLEAN.replace("2.25", '"2,25"'), "not a number like the rest"),
        ("Group,Dose\nNone,5 mg\nNone,7 mg", "leave the unit out"),
        ('Group,Dose\nNone,"1,200"\nNone,7', "line 2: .* decimals or thousands"),
        ("Group;Dose\nNone;1.200\nNone;7", "decimals or thousands"),
        (CLEAN + "Total,3.75,1234\n", "line 5: delete the row 'Total'"),
        (CLEAN + "None,3", "line 5: it has 2 of the 3 values"),
        (CLEAN + "None,3,5,7", "line 5: it has more values"),
        (CLEAN.replace("None", '"None'), "line 3: a quote opens and never closes"),
        (CLEAN.replace("Group", "Arm"), "gives levels for Group"),
        (CLEAN.replace("Cost", "Dose"), "two columns are named Dose"),
        (CLEAN.replace("Cost", ""), "column 3 has values but no name"),
        ("1,2\n3,4", "must name the columns"),
        ("Group,Dose\n", "no rows"),
        ("", "is empty"),
        (CLEAN.encode("cp1252"), "save it as CSV UTF-8"),
        (CLEAN.encode("utf-16"), "save it as CSV UTF-8"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(RefcellError, match=cause):
        load_own(tmp_path, content)


def test_a_declared_level_is_never_taken_for_missing(tmp_path):
    book = '[own.levels]\nArea = ["NA", "EU"]\nGears = [4, 3]'
    frame = load_own(tmp_path, "Area,Gears,Bag\nNA,3,None\n,NA,NA\n", book)
    assert frame.Area.cat.codes.tolist() == [0, -1]
    assert frame.Gears.cat.codes.tolist() == [1, -1]
    assert frame.Bag.fillna("missing").tolist() == ["None", "missing"]


def test_rs_row_names_are_kept(tmp_path):
    frame = load_own(tmp_path, '"","x","y"\n"Fiat",1.234,2\n', book="")
    assert frame.to_dict("list") == {"row": ["Fiat"], "x": [1.234], "y": [2]}


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_SHEET_MB", 1e-5)
    with pytest.raises(RefcellError, match="over the limit"):
        load_own(tmp_path, CLEAN)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(*[st.text('ab,;\t"\n é', max_size=5).map("x{}y".format)] * 3), max_size=4),
    st.sampled_from(sheet.SEPARATORS),
)
def test_whatever_a_csv_writer_saves_is_read_back(rows, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("p", "q", "r"), *rows])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "own.csv")
        path.write_bytes(saved.getvalue().encode())
        assert [tuple(row.cells) for row in sheet.read_sheet(path).rows] == rows
