"""Damaged evidence of a model or a plot is the learner's problem, never the checker's."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model_exercises import KEY
from refcell.answers.capture import capture, same_answer
from refcell.answers.verdict import Status
from refcell.checking.checker import Checker

ODD = [None, True, 0, -1, 0.5, 1e-300, 1e50, 1e308, 10**400, "", "`<b>\n", [], [[]], {}, [1, 2]]


@pytest.mark.parametrize("name", ["crossed", "by_count", "weighted", "two_lines"])
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_one_damaged_value_is_never_a_fault(name, data):
    whole = capture(KEY.answer(name))
    damaged = holder = copy.deepcopy(whole)
    while True:
        place = data.draw(
            st.sampled_from(list(holder if isinstance(holder, dict) else range(len(holder))))
        )
        inside = holder[place]
        if not (isinstance(inside, dict | list) and inside and data.draw(st.integers(0, 5))):
            break
        holder = inside
    holder[place] = data.draw(st.sampled_from(ODD))
    verdict = Checker(KEY).judge(name, {name: damaged})
    assert verdict.status is not Status.FAULT, verdict.message
    assert verdict.message.count("`") % 2 == 0
    assert isinstance(same_answer(whole, damaged), bool)


@pytest.mark.parametrize(
    "changes",
    [
        {"counts": [1e50] * 24},
        {"counts": [1e-20] * 24},
        {"y": [0] * 24},
        {"y": [7] * 24},
        {"columns": [[0] * 24] * 7},
        {"columns": [[1e-300] * 24] * 7},
        {"params": [1e50] * 7},
        {"params": None},
        {"names": ["x"] * 10**4},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_a_degenerate_model_earns_nothing(changes):
    evidence = capture(KEY.answer("by_count")) | changes
    verdict = Checker(KEY).judge("by_count", {"by_count": evidence})
    assert verdict.status in (Status.WRONG, Status.MALFORMED), verdict.message
