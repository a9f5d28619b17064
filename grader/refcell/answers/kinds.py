"""The kinds of answer."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from refcell.answers.choice import Label, Labels, YesNo
from refcell.answers.interval import Interval
from refcell.answers.kind import Kind
from refcell.answers.model.kind import Model
from refcell.answers.number import Count, Number
from refcell.answers.plot.kind import Plot
from refcell.answers.probability import Probability, PValue
from refcell.answers.table import Table
from refcell.answers.values import Values
from refcell.answers.written import Written
from refcell.errors import unknown

__all__ = [
    "Count",
    "Interval",
    "Kind",
    "Label",
    "Labels",
    "Model",
    "Number",
    "PValue",
    "Plot",
    "Probability",
    "Table",
    "Values",
    "Written",
    "YesNo",
    "kind_from_json",
    "kind_to_json",
]


def kind_to_json(kind: Kind) -> dict[str, Any]:
    saved = {field.name: getattr(kind, field.name) for field in fields(kind)}
    saved = {name: list(v) if isinstance(v, tuple) else v for name, v in saved.items()}
    if isinstance(kind, Values):  # pairs, so that sorting the keys cannot reorder the parts
        saved["parts"] = [[name, kind_to_json(part)] for name, part in kind.parts.items()]
    return {"kind": type(kind).__name__, **saved}


def kind_from_json(saved: Mapping[str, Any]) -> Kind:
    known = {name: globals()[name] for name in __all__ if name[0].isupper()}
    if saved["kind"] not in known:
        raise unknown("kind of answer", saved["kind"], known)
    if saved["kind"] == "Values":
        return Values({name: kind_from_json(part) for name, part in saved["parts"]})
    return known[saved["kind"]](**{name: v for name, v in saved.items() if name != "kind"})
