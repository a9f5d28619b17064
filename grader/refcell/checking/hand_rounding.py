"""What a solution gives when it is worked by hand, from figures as they are printed."""

from dataclasses import replace
from typing import Any

import numpy as np

from refcell.answers.kind import Kind, NumericKind, Reference
from refcell.answers.model.kind import Model
from refcell.answers.model.statsmodels_internals import with_estimates
from refcell.checking.key import Key
from refcell.errors import RefcellError
from refcell.exercises.declaration import Exercise, parameters


def with_rounding_allowance(key: Key, each: Exercise) -> Reference[Any]:
    """The exercise's reference, which also holds what its solution gives from rounded inputs."""
    reference = key.reference(each.id)
    earlier = [name for name in parameters(each.solve) if name in key.exercise_set.exercises]
    if not isinstance(each.kind, NumericKind) or not earlier:
        return reference
    rounded = {name: _rounded(key.exercise(name).kind, key.value(name)) for name in earlier}
    try:
        by_hand = key.assuming(rounded).reference(each.id).reading
    except RefcellError:  # rounding can break a solution, as by a division by zero
        return reference
    return replace(reference, reading=each.kind.with_rounding_allowance(reference.reading, by_hand))


def _rounded(kind: Kind[Any], answer: Any) -> Any:
    if isinstance(kind, Model):
        return with_estimates(
            answer, _as_in_summary(answer.params, 4), _as_in_summary(answer.bse, 3)
        )
    return kind.rounded(answer) if isinstance(kind, NumericKind) else answer


def _as_in_summary(values: Any, places: int) -> np.ndarray:
    styles = ["f" if 1e-4 <= abs(value) < 1e4 else "g" for value in values]
    return np.array([float(f"{v:.{places}{s}}") for v, s in zip(values, styles, strict=True)])
