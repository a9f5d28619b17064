"""Turns ordinary objects into evidence: small, plain JSON that says what an object is."""

import dataclasses
import datetime
import json
import math
import numbers
from collections import deque
from collections.abc import Iterable, Mapping, Set, ValuesView
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

Evidence = dict[str, Any]

MAX_EVIDENCE_BYTES = 1_000_000
MAX_VALUES = 50_000
MAX_TEXT = 20_000
MAX_DEPTH = 5
SEQUENCES = (
    list,
    tuple,
    range,
    deque,
    Set,
    ValuesView,
    pd.Index,
    pd.api.extensions.ExtensionArray,
)
DATES = (datetime.date, np.datetime64, pd.Period)  # NaT is one too
_SPELT = (str, numbers.Real, Decimal, np.bool_, pd.Interval, datetime.time, *DATES)


class TooLarge(Exception):
    """Raised when an object is far bigger than any real answer."""


def plain(answer: object) -> Evidence:
    """Describes a number, text, collection or table as plain JSON, or raises TooLarge."""
    return _Walk().plain(answer)


class _Walk:
    """Converts one object and its contents to JSON. Raises TooLarge if it holds too many values."""

    def __init__(self) -> None:
        self.room = MAX_VALUES

    def take(self, count: int) -> None:
        self.room -= count
        if self.room < 0:
            raise TooLarge

    def plain(self, answer: Any, depth: int = 0) -> Evidence:
        self.take(1)
        if answer is None or answer is ...:
            return {"type": "none" if answer is None else "blank"}
        if isinstance(answer, bool | np.bool_):
            return {"type": "bool", "value": bool(answer)}
        if isinstance(answer, DATES):
            answer = pd.NA if pd.isna(answer) else _name(answer)
        if isinstance(answer, str):
            self.take(min(len(answer), MAX_TEXT) // 20)
            return {"type": "text", "value": answer[:MAX_TEXT]}
        if isinstance(answer, numbers.Real | Decimal) or answer is pd.NA:
            return _number(answer)
        if depth >= MAX_DEPTH:
            return other(answer)
        if isinstance(answer, np.ndarray):
            return self.array(answer, depth)
        if isinstance(answer, pd.DataFrame):
            return self.table(answer)
        return self.collection(_as_collection(answer), depth)

    def collection(self, answer: Any, depth: int) -> Evidence:
        if isinstance(answer, Mapping | pd.Series):
            pairs = [(_name(name), self.plain(item, depth + 1)) for name, item in _items(answer)]
            return {"type": "named", "names": [n for n, _ in pairs], "items": [i for _, i in pairs]}
        if not isinstance(answer, SEQUENCES):
            return other(answer)
        items = [self.plain(item, depth + 1) for item in answer]
        if isinstance(answer, set | frozenset):
            return {"type": "set", "items": sorted(items, key=json.dumps)}
        return {"type": "list", "items": items}

    def array(self, array: Any, depth: int) -> Evidence:
        if max((array.size, *array.shape)) > self.room:
            raise TooLarge
        design = getattr(array, "design_info", None)  # patsy keeps its column names here
        if np.ma.is_masked(array):
            array = array.astype(float).filled(np.nan)
        array = np.asarray(array)
        if array.ndim == 2:
            return self.table(pd.DataFrame(array, columns=design and design.column_names))
        return (
            self.collection(list(array), depth) if array.ndim else self.plain(array[()], depth + 1)
        )

    def table(self, frame: pd.DataFrame) -> Evidence:
        self.take(frame.size + len(frame) + 20 * len(frame.columns))
        return {
            "type": "table",
            "columns": [_name(name) for name in frame.columns],
            "rows": [_name(name) for name in frame.index],
            "cells": [[_cell(cell) for cell in column.to_numpy()] for _, column in frame.items()],
        }


def _as_collection(answer: Any) -> Any:
    if isinstance(answer, pd.Interval):
        return [answer.left, answer.right]
    if dataclasses.is_dataclass(answer) and not isinstance(answer, type):
        return {each.name: getattr(answer, each.name) for each in dataclasses.fields(answer)}
    if isinstance(answer, tuple) and hasattr(answer, "_fields"):
        return dict(zip(answer._fields, answer, strict=False))
    return answer


def _items(named: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(named, pd.Series):  # `items` would widen a float32
        return zip(named.index, named.array, strict=True)
    return named.items()


def _number(answer: Any) -> Evidence:
    value = _float(answer)
    if not math.isfinite(value):
        return {"type": "not-finite", "value": str(value)}
    if isinstance(answer, Decimal):  # unlike a float, it can show trailing zeros
        return {"type": "number", "value": value, "written": str(answer)[:50]}
    whole = isinstance(answer, numbers.Integral) and abs(value) < 2**53
    return {"type": "number", "value": int(value) if whole else value}


def _float(number: Any) -> float:
    if number is pd.NA:
        return math.nan
    # Converting through text keeps a float32 0.1 as 0.1 rather than 0.10000000149.
    return float(str(number) if isinstance(number, np.float32 | np.float16) else number)


def _cell(cell: Any) -> float | bool | str | None:
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, numbers.Real | Decimal):
        value = _float(cell)
        return None if math.isnan(value) else value if math.isfinite(value) else str(value)
    is_missing = cell is None or cell is pd.NA or isinstance(cell, DATES) and pd.isna(cell)
    return None if is_missing else _name(cell)


def _name(name: Any) -> str:
    if isinstance(name, tuple):
        return " ".join(_name(part) for part in name[:10])[:200]
    if isinstance(name, datetime.date | np.datetime64):
        return str(pd.Timestamp(name)).removesuffix(" 00:00:00")
    # Any other object's text might hold a memory address, which changes from run to run.
    return str(name)[:200] if name is ... or isinstance(name, _SPELT) else type(name).__name__


def is_kept_whole(cell: Any) -> bool:
    """True if a table's cell or label survives being captured as JSON.

    Long text is cut short, and an unsupported object is reduced to the name of its type.
    """
    if isinstance(cell, tuple):
        return all(map(is_kept_whole, cell))
    return cell is None or cell is pd.NA or isinstance(cell, _SPELT) and len(str(cell)) <= 200


def other(answer: object) -> Evidence:
    """Describes an unsupported object as JSON, recording only the name of its type."""
    name = type.__dict__["__name__"].__get__(type(answer))  # a metaclass cannot intercept this
    return {"type": "other", "name": name[:60]}


def is_blank(evidence: Any, depth: int = 0) -> bool:
    """True if nothing was filled in, as in `...`, `""`, `(..., ...)` or `{"slope": ...}`."""
    match evidence:
        case None | {"type": "blank"}:
            return True
        case {"type": "text", "value": str(text)}:
            return text[:MAX_TEXT].strip() in ("", "...", "…")
        case {"type": "list" | "set" | "named", "items": [_, *_] as items} if depth < MAX_DEPTH:
            return all(is_blank(item, depth + 1) for item in items)
    return False


def same_json(a: Any, b: Any, floor: float = 0.0) -> bool:
    """True if two JSON values are equal, ignoring float noise and gaps below `floor`."""
    if isinstance(a, dict) and isinstance(b, dict):
        floor = 1e-12 if a.get("type") == "table" else floor
        return a.keys() == b.keys() and all(same_json(a[key], b[key], floor) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(same_json(x, y, floor) for x, y in zip(a, b, strict=True))
    if type(a) in (int, float) and type(b) in (int, float):
        return math.isclose(a, b, rel_tol=1e-7, abs_tol=floor)
    return type(a) is type(b) and a == b
