"""Formats the recorded value of a student's answer as a few lines of text, for a marker."""

import json
from typing import Any

LONGEST = 600


def evidence_text(evidence: str | None) -> str:
    """Formats an answer's value, which `evidence` records in JSON, as short text.

    Returns "" if there is no value, or if it cannot be shown as text, as with a plot.
    """
    try:
        text = _text(json.loads(evidence or "null"))
    except (LookupError, TypeError, ValueError, RecursionError):  # a student's kernel made it
        return ""
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}…"


def _text(evidence: Any) -> str:
    match evidence:
        case {"type": "number" | "bool" | "text" | "not-finite", "value": value}:
            return _value(value)
        case {"type": "list" | "set", "items": items}:
            return f"({', '.join(_text(item) or '…' for item in items)})"
        case {"type": "named", "names": names, "items": items}:
            pairs = zip(names, items, strict=True)
            return "; ".join(f"{name} = {_text(item) or '…'}" for name, item in pairs)
        case {"type": "table", "columns": names, "rows": rows, "cells": columns}:
            lines = [["", *names], *zip(rows, *columns, strict=True)]
            return "\n".join("\t".join(map(_value, line)) for line in lines[:12])
        case {"type": "model", "names": names, "params": list(params)}:
            pairs = zip(names, params, strict=True)
            return ", ".join(f"{name} {_value(value)}" for name, value in pairs)
    return ""


def _value(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
