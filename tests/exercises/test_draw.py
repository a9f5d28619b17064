import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refcell.errors import RefcellError
from refcell.exercises.draw import Assignment, Between, OneOf, Sample, plain_id, seed_for
from refcell.notebook.released_assignment import ASSIGNMENT_FILE, ReleasedAssignment

ROWS = pd.DataFrame({"row": range(20), "group": list("aaaaaaaaaaaabbbbbbcc")})
PLAN = Assignment(
    "A title",
    "An introduction",
    samples={"rows": Sample(0.25, by=["group"], at_least=2)},
    quantities={"weight": Between(2.2, 2.9, 0.05), "level": OneOf(["Large", "Small", "Van"])},
)


def drawn(student_id, course="stats", assignment="hw-one", plan=PLAN):
    givens = plan.draw({"rows": ROWS}, seed_for(course, assignment, student_id))
    return givens["rows"]["row"].tolist(), givens["weight"], givens["level"]


# A change here would give students who are halfway through an assignment new numbers.
@pytest.mark.parametrize(
    ("student_id", "expected"),
    [
        ("ab123", ([4, 8, 9, 12, 17, 18, 19], 2.25, "Van")),
        ("20270001", ([4, 6, 9, 13, 16, 18, 19], 2.25, "Small")),
        ("zoë", ([1, 5, 10, 13, 14, 18, 19], 2.2, "Van")),
        ("", ([2, 4, 8, 14, 17, 18, 19], 2.35, "Large")),
    ],
)
def test_a_draw_never_changes(student_id, expected):
    assert drawn(student_id) == expected


@pytest.mark.parametrize("typed", ["AB123", " ab 123\n", "ab\u00a0123", "ａｂ１２３"])
def test_case_and_spaces_in_an_id_are_ignored(typed):
    assert drawn(typed) == drawn("ab123")


def test_an_id_may_be_a_number_or_missing():
    assert [plain_id(each) for each in (20270001, None, ...)] == ["20270001", "", ""]


def test_the_course_and_the_assignment_change_the_draw():
    assert drawn("ab123") not in [drawn("ab123", course="other"), drawn("ab123", assignment="two")]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text())
def test_any_id_gets_a_share_of_each_group_in_order(student_id):
    rows = drawn(student_id)[0]
    assert rows == sorted(set(rows))
    assert ROWS.loc[rows, "group"].tolist() == list("aaabbcc")


def test_no_seed_gives_a_copy_of_all_the_rows():
    rows = PLAN.draw({"rows": ROWS}, None)["rows"]
    assert rows.equals(ROWS) and rows is not ROWS


def test_the_students_copy_draws_the_same(tmp_path):
    (tmp_path / ASSIGNMENT_FILE).write_text(ReleasedAssignment("hw", tmp_path, PLAN, {}).to_json())
    saved = ReleasedAssignment.read(tmp_path).assignment
    assert saved == PLAN and drawn("ab123", plan=saved) == drawn("ab123")


def test_values_are_exact_and_plain():
    assert Between(0.1, 0.4, 0.1).values == [0.1, 0.2, 0.3, 0.4]
    assert json.dumps(Between(10, 35, 10).values) == "[10, 20, 30]"
    assert json.dumps(OneOf(np.arange(3)).values) == "[0, 1, 2]"


def declared(samples=None, **quantities):
    return Assignment("A title", "An introduction", samples or {}, quantities)


@pytest.mark.parametrize(
    ("declare", "cause"),
    [
        (lambda: Sample(75), "at most 1, not 75"),
        (lambda: Sample(0), "above 0"),
        (lambda: Sample("0.5"), "not '0.5'"),
        (lambda: Sample(0.5, by="group"), "list of columns"),
        (lambda: Sample(0.5, at_least=2.5), "number of rows"),
        (lambda: Sample(0.5, by=["grup"]).take(ROWS, "seed"), "Did you mean 'group'"),
        (lambda: Sample(0.5, by=["grup"]).take(ROWS, None), "Did you mean 'group'"),
        (lambda: OneOf([]), "list of values"),
        (lambda: OneOf("Van"), "list of values"),
        (lambda: OneOf({"Large", "Van"}), "list of values"),
        (lambda: OneOf([1, float("nan")]), "not nan"),
        (lambda: OneOf([(1, 2)]), "number or a label"),
        (lambda: Between(3, 2, 0.1), "in that order"),
        (lambda: Between(2, 3, 0), "step above 0"),
        (lambda: Between("2", 3, 1), "not '2'"),
        (lambda: Between(0, 1, 1e-12), "larger step"),
        (lambda: Assignment("A title", {}, {}), "both text"),
        (lambda: declared(["rows"]), "Give a dictionary"),
        (lambda: declared({"rows": 0.5}), "Declare 'rows'"),
        (lambda: declared({"my-rows": Sample(0.5)}), "cannot be a variable"),
        (lambda: declared(weight=[2, 3]), "Declare 'weight'"),
        (lambda: declared(**{"lambda": OneOf([1])}), "cannot be a variable"),
        (lambda: declared(C=OneOf([1])), "already uses the name 'C'"),
        (lambda: declared({"rows": Sample(0.5)}, rows=OneOf([1])), "both a sample and a quantity"),
    ],
)
def test_a_bad_declaration_names_its_cause(declare, cause):
    with pytest.raises(RefcellError, match=cause):
        declare()
