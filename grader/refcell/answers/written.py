"""An explanation, which a person marks."""

import inspect
from dataclasses import dataclass

from refcell.answers.evidence import Evidence
from refcell.answers.kind import Kind
from refcell.answers.reading import checked, not_a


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

    def matches(self, given: str, expected: str) -> bool:
        return False  # no program judges words

    def describe(self, expected: str) -> str:
        return inspect.cleandoc(expected)
