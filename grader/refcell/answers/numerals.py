"""Parses numbers and intervals that were typed as text.

Any word that is not known to be harmless makes the text unreadable, so that a person looks at it.
"""

import math
import re
from decimal import Decimal

from refcell.answers.reading import NUMERAL

# These words change the size or the meaning of a number near them.
_CHANGES_IT = re.compile(
    r"\b(?:(?:ten|dozen|hundred|thousand|[a-z]+illion)(?:th)?s?|per ?cent\w*|pct|k|lakhs|crores"
    r"|halves|thirds|quarters|cents|squares|not|no|or|minus|plus|negative|less|falls|drops"
    r"|decreases)\b"
)
_MEASURE = (
    r"(?:[mk]?g|[mck]m|lb|oz|k?cal|kj|s|ms|sec|min|hr?|hp|mpg|mph|ml|usd|df|d\.f"
    r"|(?:milli|kilo|centi)?(?:gram|metre|meter)|pound|calorie|second|year|mile|gallon|inch|unit"
    r"|horsepower|degrees? of freedom|[a-z]{3,}s)"  # the last is anything counted, such as rows
)
_UNIT = rf"(?:{_MEASURE}(?: ?\^?2)?(?:(?: ?/ ?| per ){_MEASURE})*|x|×|: ?1|[$€£])"
_LABEL = r"[^\W\d_][\w .^'-]*(?:[(\[][\w ,.:]*[)\]])* ?(?:[=:≈]| is )"
_ABOUT = r"(?:about|approx(?:imately|\.)?|roughly|around|[~≈])"
_QUANTITY = re.compile(
    rf"(?:{_LABEL} ?)?(?:{_ABOUT} ?)?(?P<sign>[-+]?)(?P<money>[$€£] ?)?"
    r"(?P<digits>-?[.,]?\d(?:[\d.,]*\d)?\.?)"
    r"(?:(?:e| ?[x×*·] ?10 ?(?:\^|\*\*) ?)[({]?(?P<power>[-+]?\d{1,3})[)}]?)?"
    rf"(?: ?/ ?(?P<divisor>{NUMERAL}))?"
    rf"(?: ?(?:(?P<percent>%)|{_UNIT}|\({_UNIT}\)))?\.?"
)
_BOUND = re.compile(rf"[\w -]*[<>≤≥]=? ?{NUMERAL}")

_INTERVAL = re.compile(
    r"(?:(?:\d\d(?:\.\d)? ?% )?(?:ci|pi|(?:confidence |prediction )?interval)(?: is| ?[=:])? ?)?"
    rf"(?:from |between )?(?:[(\[] ?(?P<inside>.*?) ?[)\]](?: ?{_UNIT})?|(?P<bare>.*?))\.?"
)
_END_NAME = re.compile(r"\b(?:low(?:er)?|upper|high) ?[=:] ?")
_BETWEEN_ENDS = re.compile(r" ?[,;] ?| (?:to|and|-) | |(?<=\d)-(?=\d)")
_MARGIN = re.compile(r" ?(?:±|\+/?-) ?")


def _plain(text: str) -> str:
    """Lowercases the text and tidies its spaces.

    Returns "" if it is too long, or has a word that changes a number's meaning, such as "million".
    """
    text = re.sub(r"(?<=\d) ?per ?cent\b", "%", " ".join(text.casefold().split()))
    return "" if len(text) > 150 or _CHANGES_IT.search(text) else text


def is_bound(text: str) -> bool:
    """True if the text is an inequality such as `p < 0.001`."""
    return bool(_BOUND.fullmatch(_plain(text)))


def number_in(text: str, percent: float | None = None) -> Decimal | float | None:
    """Returns the one number that the text clearly means, or None. It is a Decimal unless a
    division was needed.

    A percentage is divided by `percent`, and gives None if `percent` is not set.
    """
    found = _QUANTITY.fullmatch(_plain(text))
    digits = found and _with_point(found["digits"], bool(found["money"]))
    if not found or not digits:
        return None
    numeral = f"{found['sign']}{digits}e{found['power'] or 0}"
    divisor = float(found["divisor"] or 1) * ((percent or 0) if found["percent"] else 1)
    if not divisor or not re.fullmatch(NUMERAL, numeral) or math.isinf(float(numeral)):
        return None
    return Decimal(numeral) if divisor == 1 else float(numeral) / divisor


def _with_point(digits: str, is_money: bool) -> str | None:
    """Rewrites digits with a decimal point and no separators. Returns None if ambiguous."""
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}\.?", digits):  # 1,629 could be 1629 or 1.629
        return digits.replace(",", "") if is_money else None
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", digits):
        return digits.replace(",", "")
    if re.fullmatch(r"-?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+\.?", digits):
        return digits.replace(".", "").replace(",", ".")
    return digits


def ends_in(text: str) -> tuple[Decimal | float, Decimal | float] | None:
    """Returns the two ends of an interval typed as text, or None if they are not clear."""
    found = _INTERVAL.fullmatch(_END_NAME.sub("", _plain(text)))
    text = (found["inside"] or found["bare"] or "") if found else ""
    # Other labels may name a centre and a standard error, and 1,629.6 is one number.
    if re.search("[=:]| is ", text) or (found and found["bare"] and number_in(text) is not None):
        return None
    margin = _MARGIN.search(text)
    readings = set()
    for cut in [margin] if margin else _BETWEEN_ENDS.finditer(text):
        one, other = number_in(text[: cut.start()]), number_in(text[cut.end() :])
        if one is not None and other is not None:
            centre, half = Decimal(one), Decimal(other)
            readings.add((centre - half, centre + half) if margin else (one, other))
    return readings.pop() if len(readings) == 1 else None
