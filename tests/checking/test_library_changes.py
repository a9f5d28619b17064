"""When a library's internals change, a person is asked and the cause is logged."""

import ast
from pathlib import Path

import patsy
import pytest
from statsmodels.base.wrapper import ResultsWrapper
from statsmodels.regression.linear_model import RegressionResults

import refcell
from model_exercises import UNIT, judge, ols
from refcell.answers.model import capture
from refcell.answers.verdict import Status
from refcell.checking.key import Key


def broken(*_):
    raise AttributeError("gone in this release")


@pytest.fixture
def key():
    key = Key(UNIT)
    key.answer("male_slope")
    return key


def assert_fault(verdict, caplog, cause):
    assert (verdict.status, cause in verdict.message) == (Status.FAULT, True), verdict
    assert "Traceback" in caplog.text


def test_follow_through_is_not_lost_in_silence(key, monkeypatch, caplog):
    own = ols("Hwt ~ Bwt + Sex")
    slope = own.params["Bwt"]
    assert judge("male_slope", slope, key, lighter=own).status is Status.RIGHT
    monkeypatch.setattr(RegressionResults, "bse", property(lambda fit: 0 * fit.params + 1))
    assert_fault(judge("male_slope", slope, key, lighter=own), caplog, "this statsmodels")


def test_the_allowance_for_a_printed_table_is_not_lost_in_silence(key, monkeypatch, caplog):
    monkeypatch.setattr(ResultsWrapper, "__init__", broken)
    assert_fault(judge("male_slope", 1.234, key), caplog, "this statsmodels")


def test_a_change_in_patsy_is_a_fault(key, monkeypatch, caplog):
    own = ols("Hwt ~ Bwt + Sex")
    monkeypatch.setattr(patsy.EvalFactor, "eval", broken)
    assert_fault(judge("lighter", own, key), caplog, "this patsy")


def test_a_model_that_cannot_be_captured_is_not_a_wrong_one(key, monkeypatch, caplog):
    monkeypatch.setattr(capture, "design_of", broken)
    assert_fault(judge("lighter", key.answer("lighter"), key), caplog, "gone in this release")


def test_only_the_internals_files_touch_private_attributes():
    package = Path(refcell.__file__).parent
    undocumented = {"orig_exog", "orig_endog", "missing_row_idx", "ynames", "pinv_wexog", "state"}
    users = {
        file.name
        for folder in ("answers", "checking", "exercises")
        for file in (package / folder).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Attribute) and node.attr in {"_results", "_cache", *undocumented}
    }
    assert users == {"statsmodels_internals.py", "patsy_internals.py"}
