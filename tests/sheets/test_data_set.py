import numpy as np
import pandas as pd
import pytest

from data_files import CLEAN, SAVED, load_own
from refcell.errors import RefcellError
from refcell.sheets import sheet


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
        ("Group,Dose\nNone,5\nNone,7\nNone,<1", r'put text = \["Dose"\] under \[own\]'),
        (CLEAN.replace("\n", "\n-,-,-\n", 1), "line 2: .* a row of units"),
        (CLEAN.replace("\n", "\n,mg,(EUR)\n", 1), "line 2: .* a row of units"),
        (CLEAN + "Average,1.88,411\nSD,0.5,683\n", "line 5: delete the row 'Average'"),
        (CLEAN + "Source: the trial,,\n", "line 5: delete the row 'Source"),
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


@pytest.mark.parametrize("book", ["", '[own.levels]\nrating = ["poor", "average", "good"]'])
def test_a_last_row_may_be_rated_average(tmp_path, book):
    frame = load_own(tmp_path, "rating,score\ngood,9\npoor,2\naverage,4\n", book)
    assert frame.rating.tolist() == ["good", "poor", "average"]


@pytest.mark.parametrize(
    "cells",
    [["$69.96", "$5.00"], ["04.03.2026", "11.03.2026"], ["5 mg", "7 mg"], ["02139", "94110"]],
)
def test_text_stays_text(tmp_path, cells):
    frame = load_own(tmp_path, "n,value\n" + "".join(f"1,{cell}\n" for cell in cells), book="")
    assert frame.value.tolist() == cells


def test_a_column_that_is_declared_text_is_left_alone(tmp_path):
    frame = load_own(tmp_path, "n,dose\n1,5.0\n2,NA\n3,<1\n4,\n", '[own]\ntext = ["dose"]')
    assert frame.dose.fillna("missing").tolist() == ["5.0", "NA", "<1", "missing"]


def test_a_release_with_no_tidy_copy_keeps_the_rows_that_its_students_have(tmp_path):
    (tmp_path / "assignment.json").touch()
    frame = load_own(tmp_path, "site,code\n-,-\nA,007\n", book="")
    assert frame.code.fillna(0).tolist() == [0, 7]


def test_rs_row_names_are_kept(tmp_path):
    frame = load_own(tmp_path, '"","x","y"\n"Fiat",1.234,2\n', book="")
    assert frame.to_dict("list") == {"row": ["Fiat"], "x": [1.234], "y": [2]}


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_SHEET_MB", 1e-5)
    with pytest.raises(RefcellError, match="over the limit"):
        load_own(tmp_path, CLEAN)
