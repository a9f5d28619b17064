"""What the checker decides about one answer."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    UNATTEMPTED = "unattempted"
    MALFORMED = "malformed"
    WRONG = "wrong"
    PARTLY_RIGHT = "partly-right"
    RIGHT = "right"
    FAULT = "fault"  # the checker failed: a person decides, and it never becomes a zero


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str  # plain text with `code` spans; never gives the answer away
    credit: float = 0.0  # the share of the points earned, from 0 to 1
    mistake: str | None = None  # the id of the diagnosis, when there is one
    follows: str | None = None  # the earlier exercise whose answer this one was judged on
    pattern: str | None = None  # for the class report: an undiagnosed answer, draw aside
