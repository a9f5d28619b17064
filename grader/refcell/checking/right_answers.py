"""Lists an exercise's accepted answers, including those from alternative solutions and rounding."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from refcell.answers.kind import Kind, NumericKind, Reference
from refcell.answers.model.kind import Model
from refcell.answers.model.statsmodels_internals import with_estimates
from refcell.checking.key import Key
from refcell.checking.procedure_runs import ProcedureRuns
from refcell.checking.quantiles import by_other_conventions
from refcell.exercises.declaration import Exercise, parameters


def right_answers(key: Key, each: Exercise, runs: ProcedureRuns | None) -> list[Reference[Any]]:
    """Lists the accepted answers to the exercise `each`, starting with its solution's.

    If the answer is numeric, the first also accepts what correct work from rounded numbers gives.
    """
    found = [key.attempt(each.id), *(key.attempt(each.id, one.compute) for one in each.also)]
    if runs and (plain := runs.result()):
        found.append(key.reference_to(each, plain))
    found += [key.reference_to(each, other) for other in by_other_conventions(key, each)]
    references = [reference for reference in found if reference]
    if references and isinstance(kind := each.kind, NumericKind):
        reading = references[0].reading
        for by_hand in _by_hand(key, each, runs):
            reading = kind.with_rounding_allowance(reading, by_hand)
        references[0] = replace(references[0], reading=reading)
    return references


def _by_hand(key: Key, each: Exercise, runs: ProcedureRuns | None) -> Iterator[Any]:
    """Yields the answers that correct work gives when it starts from rounded numbers.

    Those are rounded answers to earlier exercises, or numbers as `summary()` prints them.
    """
    earlier = [name for name in parameters(each.solve) if name in key.exercise_set.exercises]
    if earlier and key.attempt(each.id):
        rounded = {name: _rounded(key.exercise(name).kind, key.value(name)) for name in earlier}
        if reference := key.assuming(rounded).attempt(each.id):
            yield reference.reading
    if runs:
        yield from (result.reading for result in runs.honest())


def _rounded(kind: Kind[Any], answer: Any) -> Any:
    if isinstance(kind, Model):
        params, errors = _as_in_summary(answer.params, 4), _as_in_summary(answer.bse, 3)
        return with_estimates(answer, params, errors)
    return kind.rounded(answer) if isinstance(kind, NumericKind) else answer


def _as_in_summary(values: Any, places: int) -> np.ndarray:
    styles = ["f" if 1e-4 <= abs(value) < 1e4 else "g" for value in values]
    return np.array([float(f"{v:.{places}{s}}") for v, s in zip(values, styles, strict=True)])
