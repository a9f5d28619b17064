"""Generates likely mistakes by rewriting one library call in an exercise's solution."""

import ast
import copy
import re
from collections.abc import Callable, Iterator
from typing import Any

from refcell.answers.verdict import Diagnosis, diagnosis
from refcell.exercises.declaration import Exercise
from refcell.exercises.exercise_set import ExerciseSet
from refcell.exercises.solution_code import definition

_ANY_CALL = re.compile("median|aggfunc|normalize|conf_int|summary_frame")
_AT_95 = r"\.(conf_int|summary_frame)\((?=\)|obs=\w+\))"
_SHARES = r"normalize=(True|'all'|'index'|'columns')"
# Each entry is a pattern in the solution as `ast.unparse` writes it, its replacement, the slip's
# name and the values for its message. Using a median for a mean is left out, because a median is
# often a round number that could match by chance.
REWRITES: list[tuple[str, str, str, dict[str, Any]]] = [
    (r"\.median\(", ".mean(", "mean-for-median", {}),
    (r"aggfunc='mean'", "aggfunc='sum'", "total-for-mean", {}),
    (_SHARES, "normalize=False", "counts-for-shares", {}),
    (_SHARES, "normalize='index'", "shares-of", {"whole": "each row"}),
    (_SHARES, "normalize='columns'", "shares-of", {"whole": "each column"}),
    (_SHARES, "normalize=True", "shares-of", {"whole": "the whole table"}),
    (r"obs=True", "obs=False", "confidence-interval", {}),
    (r"'obs_ci_", "'mean_ci_", "confidence-interval", {}),
    (r"'mean_ci_", "'obs_ci_", "prediction-interval", {}),
    (_AT_95, r".\1(alpha=0.1, ", "other-level-used", {"level": 90}),
    (_AT_95, r".\1(alpha=0.01, ", "other-level-used", {"level": 99}),
]


def miswritten(
    exercise_set: ExerciseSet, each: Exercise
) -> Iterator[tuple[Diagnosis, Callable[..., Any]]]:
    """Yields (diagnosis, function) for each mistaken version of the solution to the exercise
    `each`.

    Each version has a library call changed as listed in REWRITES, such as `mean` for `median`.
    """
    text = exercise_set.source.partition(f"\ndef {each.id}(")[2].partition("\n@exercise")[0]
    if not _ANY_CALL.search(text):  # far quicker than parsing the file
        return
    function = copy.copy(definition(exercise_set, each.id))
    function.decorator_list = []
    source = ast.unparse(function)
    for pattern, replacement, slip, values in REWRITES:
        if (changed := re.sub(pattern, replacement, source)) != source:
            names = dict(each.solve.__globals__)
            exec(changed, names)  # the author's own code, never a learner's
            yield diagnosis(f"slip.{slip}", **values), names[each.id]
