"""Defines the kinds of answer that a person marks: prose, or code with its output and plots."""

import inspect
import re
from dataclasses import dataclass
from typing import Any

from refcell.answers.evidence import Evidence
from refcell.answers.kind import Kind
from refcell.answers.reading import checked, not_a
from refcell.wording.message import Message, message


@dataclass(frozen=True)
class Written(Kind[str]):
    def instruction(self) -> str:
        return "Answer in your own words."

    def blank(self) -> str:
        return '"..."'

    def read(self, evidence: Evidence) -> str:
        if evidence["type"] != "text":
            raise not_a("sentences", evidence)
        return checked(evidence["value"], str)

    def refusal(self, answer: Any) -> Message | None:
        quotes_nan = isinstance(answer, str) and re.search(r"\bnan\b", answer)
        return message("key.written-nan") if quotes_nan else None

    def matches(self, given: str, expected: str) -> bool:
        return False  # no program judges words

    def describe(self, expected: str) -> str:
        return inspect.cleandoc(expected)


@dataclass(frozen=True)
class Code(Written):
    """Asks for code that a person marks, along with all that it prints and draws."""

    def instruction(self) -> str:
        return (
            "Answer with code, and add text cells if you need words. A person will mark the "
            "code and all that it prints and draws."
        )

    def expect(self, answer: Any) -> str:
        return ""  # the solution may return anything, or nothing
