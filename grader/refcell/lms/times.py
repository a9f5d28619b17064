"""Reads the times that an LMS writes."""

import re
from datetime import datetime


def read_time(text: str) -> datetime | None:
    """Reads a full date and time in English. Returns None if the month is unclear (03-04-2027)."""
    if not re.search(r"[A-Za-z]{3}.*\d{4}.*\d:\d\d|^\d{4}-\d\d-\d\d \d+:", text):
        return None
    from dateutil import parser  # slow to import, and exporting grades has no use for it

    try:
        return parser.parse(re.sub(r"(?i)\b([ap])\.? ?m\b\.?", r"\1m", text), ignoretz=True)
    except (ValueError, OverflowError):
        return None
