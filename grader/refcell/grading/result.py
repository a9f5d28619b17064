"""The verdicts on one submission, as the gradebook keeps them."""

from typing import Any

from pydantic import BaseModel

from refcell.answers.verdict import Verdict


class Judged(BaseModel):
    key: str  # the part's digest in the GradingPlan that judged it
    verdict: Verdict | None  # None when a person has to mark it
    expected: str  # the right answer for this draw, for the marker's eyes
    work: str  # as in Answer: a marker's marks stand while this does
    review: str = ""


class Result(BaseModel):
    format: int = 1
    stamp: str  # as in Run
    limits: dict[str, Any] | None = None
    plan: str
    failure: str | None = None
    retry: bool = False  # the failure was the grader's own, such as a full disk
    student: str = ""
    parts: dict[str, Judged]
    repairs: list[str] = []
    reviews: list[str] = []
    set_aside: list[str] = []  # a marker's marks and comments on work that has been replaced
    accepted: list[str] = []  # the reviews, or the failure, that the instructor has dealt with

    @property
    def submission(self) -> str:
        """The half of the stamp that only a resubmission changes."""
        return self.stamp.partition("-")[0]

    @property
    def concerns(self) -> list[str]:
        return [self.failure] if self.failure else self.reviews
