"""A course on indicator variables in regression, with a checker that names the mistake."""

from importlib import import_module
from typing import Any

# Names load on first use, so that the command line starts without pandas.
_HOMES = {
    "core.data": ["load"],
    "core.draw": ["Assignment", "Between", "OneOf", "Sample"],
    "core.exercise": ["Either", "Mistake", "exercise"],
    "core.kinds": [
        "Count",
        "Interval",
        "Label",
        "Labels",
        "Model",
        "Number",
        "Plot",
        "Probability",
        "PValue",
        "Table",
        "Values",
        "Written",
        "YesNo",
    ],
    "learner.drills": ["drill"],
    "learner.homework": ["ask", "begin", "ready"],
    "learner.style": ["use_style"],
    "learner.verbs": ["check", "hint", "progress", "solution"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'refcell' has no attribute {name!r}")
    return getattr(import_module(f"refcell.{_HOME_OF[name]}"), name)
