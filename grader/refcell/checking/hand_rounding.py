"""What a solution gives when it is worked by hand, from figures as they are printed."""

import copy
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from refcell.answers.kind import Reference
from refcell.checking.key import Key
from refcell.exercises.declaration import Exercise, parameters


def allowing_for_rounding(key: Key, each: Exercise) -> Reference:
    """The exercise's reference, aware of the result from rounded earlier answers."""
    reference = key.reference(each.id)
    earlier = [name for name in parameters(each.solve) if name in key.exercise_set.exercises]
    if each.kind.numeric and earlier:
        with suppress(Exception):  # rounding can break a solution, as by a division by zero
            rounded = {name: _rounded(key.exercise(name), key.value(name)) for name in earlier}
            by_hand = key.assuming(rounded).reference(each.id).reading
            return replace(reference, reading=each.kind.allowing(reference.reading, by_hand))
    return reference


def _rounded(each: Exercise, answer: Any) -> Any:
    if not type(answer).__module__.startswith("statsmodels."):
        return each.kind.rounded(answer)
    results = copy.copy(answer._results)
    results.params = _as_in_summary(answer.params, 4)
    results._cache = {"bse": _as_in_summary(answer.bse, 3)}
    return type(answer)(results)


def _as_in_summary(values: Any, places: int) -> np.ndarray:
    styles = ["f" if 1e-4 <= abs(value) < 1e4 else "g" for value in values]
    return np.array([float(f"{v:.{places}{s}}") for v, s in zip(values, styles, strict=True)])
