"""Reads values safely from a learner's answer, which was captured as JSON and is untrusted.

Anything that `capture` would not have written raises an error.
"""

import math
import re
import unicodedata
from typing import Any

import numpy as np

from refcell.answers.evidence import MAX_TEXT, MAX_VALUES, Evidence
from refcell.answers.verdict import Malformed
from refcell.wording.message import message

UNCALLED = ("method", "function", "builtin_function_or_method")
NUMERAL = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"

Cell = float | bool | str | None


def sort_of(evidence: Evidence) -> dict[str, str]:
    """Returns the fields that fill in a message's words for the answer's type, such as "a list"."""
    if evidence["type"] != "other":
        return {"sort": message(f"sort.{evidence['type']}").code}
    if evidence["name"] in UNCALLED:
        return {"sort": "sort.uncalled"}
    return {"sort": "sort.other", "type_name": short_name(evidence["name"])}


def not_a(wanted: str, evidence: Evidence, **values: Any) -> Malformed:
    """Builds the error for an answer of the wrong type. `wanted` names the right type, such as
    "number", as it is listed in wording/sort.toml.
    """
    code = "answer.text-instead" if evidence["type"] == "text" else "answer.wrong-sort"
    return Malformed(code, wanted=f"sort.{wanted}", **sort_of(evidence), **values)


def short_name(text: str) -> str:
    """Makes an untrusted name safe and short enough to quote in a message."""
    return span_text(text, 60) or "?"


def span_text(text: Any, most: int = 200) -> str:
    """Makes untrusted text safe to put inside a Markdown `code` span."""
    safe = (c if c.isprintable() and c != "`" else " " for c in checked(text, str)[:most])
    return "".join(safe).strip()


def checked(value: Any, sort: type) -> Any:
    if type(value) is not sort:
        raise TypeError(f"expected {sort.__name__}")
    if isinstance(value, str | list) and len(value) > (MAX_TEXT if sort is str else MAX_VALUES):
        raise ValueError("too long")
    return value


def finite(value: Any) -> float:
    if type(value) not in (int, float) or not math.isfinite(value):
        raise ValueError("not a finite number")
    return float(value)


def numbers_of(values: Any, *shape: int) -> np.ndarray:
    array = np.array(values, dtype=float)
    if array.shape != shape or not (np.abs(array) < 1e60).all():
        raise ValueError("not a full array of finite numbers")
    return array


def text_of(evidence: Evidence) -> str:
    """Returns a text answer with typeset minus signs, superscripts and the like made plain."""
    # A raised power must not run into the digits before it.
    text = re.sub(r"(?<=\d)(?=[⁺⁻⁰¹²³⁴-⁹])", "^", checked(evidence["value"], str))
    text = unicodedata.normalize("NFKC", text)
    return re.sub("[\u2212\u2013]", "-", text).strip()


def names_of(names: Any) -> list[str]:
    return [checked(name, str)[:200] for name in checked(names, list)]


def table_of(evidence: Evidence) -> tuple[list[str], list[str], list[list[Cell]]]:
    """Returns a table's row names, its column names, and its cells column by column."""
    rows, columns = names_of(evidence["rows"]), names_of(evidence["columns"])
    cells = [checked(column, list) for column in checked(evidence["cells"], list)]
    if len(cells) != len(columns) or any(len(column) != len(rows) for column in cells):
        raise ValueError("ragged table")
    return rows, columns, cells


def cell_evidence(cell: Cell) -> Evidence:
    if cell is None:
        return {"type": "not-finite", "value": "nan"}
    return {"type": {bool: "bool", str: "text"}.get(type(cell), "number"), "value": cell}


def entries(evidence: Evidence) -> tuple[list[str], list[Evidence]] | None:
    """Returns the names and items of a collection, or None for anything else. A list has no names.

    A table of one row or one column gives its cells, and any other table gives its rows.
    """
    if evidence["type"] == "table":
        rows, columns, cells = table_of(evidence)
        if len(rows) == 1:
            return columns, [cell_evidence(column[0]) for column in cells]
        if len(columns) == 1:
            return rows, [cell_evidence(cell) for cell in cells[0]]
        return rows, [
            {"type": "named", "names": columns, "items": [cell_evidence(cell) for cell in row]}
            for row in zip(*cells, strict=True)
        ]
    if evidence["type"] not in ("list", "set", "named"):
        return None
    items = [checked(item, dict) for item in checked(evidence["items"], list)]
    names = names_of(evidence["names"]) if evidence["type"] == "named" else []
    if evidence["type"] == "named" and len(names) != len(items):
        raise ValueError("names and items differ in number")
    return names, items


def transposed(evidence: Evidence) -> Evidence:
    rows, columns, cells = table_of(evidence)
    across = [[column[row] for column in cells] for row in range(len(rows))]
    return {"type": "table", "rows": columns, "columns": rows, "cells": across}


def unwrapped(evidence: Evidence) -> Evidence:
    """Strips away containers that hold just one item, such as the Series that `predict` returns."""
    while (inside := entries(evidence)) and len(inside[1]) == 1:
        evidence = inside[1][0]
    return evidence
