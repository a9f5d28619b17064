"""The rules for attempts, marks and lateness, restated apart from the product for one student."""

import math
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NamedTuple

CODE = {
    "mean": 'mean_heart = cats["Hwt"].mean()',
    "commented": '# the usual\nmean_heart = cats["Hwt"].mean()',
    "median": 'mean_heart = cats["Hwt"].median()',
    "misnamed": "guess = 9",  # work with no answer goes to review
}
OTHER_PARTS, PENALTY_A_DAY = 5, 0.8


class Work(NamedTuple):
    """A notebook, by what it has for the two parts that are marked."""

    mean_heart: str
    explanation: str

    def answer(self, part):
        return part, getattr(self, part).replace("commented", "mean")

    def credit(self, part, key):
        if self == BROKEN or part == "explanation":
            return None
        return int(self.answer(part)[1] == key)


BROKEN = Work("broken", "broken")
NOTEBOOKS = [BROKEN, *(Work(code, text) for code in CODE for text in ("One.", "Two."))]


@dataclass
class Attempt:
    work: Work
    time: datetime | None = None  # on the course's clocks
    marked_late: bool = False
    days: int | None = None
    waived: bool = False
    let_pass: bool = False
    chosen: bool = False

    def days_late(self, due):
        """None if it is late by an unknown time."""
        if self.days is not None:
            return self.days
        if self.time:
            return max(0, math.ceil((self.time.replace(second=0) - due) / timedelta(days=1)))
        return None if self.marked_late else 0

    def penalty(self, due):
        return 0 if self.waived else PENALTY_A_DAY * (self.days_late(due) or 0)


@dataclass
class Mark:
    """It belongs to an answer. The rest is how that answer stood when it was last graded."""

    points: float
    credit: int | None
    typed: str
    overtaken_from: int | None = None
    reworked: bool = False


@dataclass
class Student:
    attempts: list[Attempt] = field(default_factory=list)
    counts: Attempt | None = None
    graded: tuple[Work, str] | None = None  # and the key
    marks: dict[tuple[str, str], Mark] = field(default_factory=dict)
    lost_mark: set[str] = field(default_factory=set)  # parts whose marked answer has changed
    accepted: set[str] = field(default_factory=set)

    def submit(self, attempt):
        self.attempts.append(attempt)
        self.counts = attempt

    def email(self, work):
        self.submit(replace(self.counts, work=work))

    def choose(self, number):
        self.counts = self.attempts[number - 1]
        self.counts.chosen = True

    def mark(self, part, points):
        work, key = self.graded
        self.marks[work.answer(part)] = Mark(points, work.credit(part, key), getattr(work, part))
        self.lost_mark.discard(part)

    def grade(self, key):
        work = self.counts.work
        for part in Work._fields if self.graded else ():
            before, credit = self.graded[0].answer(part), work.credit(part, key)
            if mark := self.marks.get(work.answer(part)):
                self.lost_mark.discard(part)
                if mark.typed != getattr(work, part) and mark.points < (credit or 0):
                    mark.reworked = True
                elif mark.overtaken_from is None and mark.credit != credit:
                    mark.overtaken_from = mark.credit
                mark.credit, mark.typed = credit, getattr(work, part)
            elif before in self.marks:
                self.lost_mark.add(part)
        self.graded = work, key

    def is_pending(self, key):
        return self.graded != (self.counts.work, key)

    def doubts_about_work(self):
        work = self.graded[0]
        doubts = {work.mean_heart} & {"broken", "misnamed"} - self.accepted
        doubts |= self.lost_mark - (set() if work == BROKEN else {"explanation"})
        mark = self.marks.get(work.answer("mean_heart"))
        if mark and (mark.reworked or mark.overtaken_from not in (None, mark.credit)):
            doubts.add("override")
        return doubts

    def doubts_about_time(self, due):
        now, doubts = self.counts, set()
        days = now.days_late(due)
        if days is None and not now.waived and not now.let_pass:
            doubts.add("time")
        is_late = not now.waived and (days or "time" in doubts)
        for other in self.attempts:
            its_days = 0 if other.waived else other.days_late(due)
            is_cheaper = its_days == 0 or (its_days and its_days < (days or 0))
            if other is not now and not now.chosen and (other.chosen or is_late and is_cheaper):
                doubts.add("choice")
        return doubts

    def accept(self, due):
        if doubts := self.doubts_about_work():
            self.accepted |= doubts
            self.lost_mark -= doubts
            if "override" in doubts:
                mark = self.marks[self.graded[0].answer("mean_heart")]
                mark.reworked, mark.overtaken_from = False, None
        else:
            doubts = self.doubts_about_time(due)
            self.counts.let_pass |= "time" in doubts
            self.counts.chosen |= "choice" in doubts

    def has_doubts(self, key, due):
        return bool(self.is_pending(key) or self.doubts_about_work() or self.doubts_about_time(due))

    def typed_points(self, work, part):
        return mark.points if (mark := self.marks.get(work.answer(part))) else None

    def score(self, key, due):
        """None unless it is final."""
        if self.has_doubts(key, due):
            return None
        work, total = self.counts.work, 0 if self.counts.work == BROKEN else OTHER_PARTS
        for part in Work._fields:
            points = self.typed_points(work, part) or work.credit(part, key)
            if points is None and work != BROKEN:
                return None
            total += points or 0
        return round(max(0, total - self.counts.penalty(due)), 4)
