"""A student's attempts at one assignment: one counts, and the others are kept in replaced/.

They are numbered in the order of their arrival. The one that counts is in submitted/, so its
number is the first that has no folder on the shelf.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from refcell.course.folder import Course
from refcell.course.submissions.receipt import Receipt, read_receipt, receipt_in, write_receipt
from refcell.files import write_atomically


@dataclass(frozen=True)
class Shelf:
    course: Course
    assignment: str
    student: str

    @cached_property
    def _root(self) -> Path:
        return self.course.root.joinpath("replaced", self.student, self.assignment)

    def folder(self, number: int) -> Path:
        return self._root / str(number)

    def receipts(self) -> dict[int, Receipt]:
        """Those of the attempts that do not count, in order of number."""
        if not self._root.is_dir():
            return {}
        numbers = sorted(int(each.name) for each in self._root.iterdir() if each.name.isdecimal())
        return {each: receipt_in(self.folder(each).with_suffix(".json")) for each in numbers}

    @property
    def counting(self) -> int:
        return next(number for number in count(1) if not self.folder(number).exists())

    def keep(self, work: Path, receipt: Receipt) -> None:
        """Moves a folder of work onto the shelf, as a further attempt that does not count."""
        self._put(max([self.counting, *self.receipts()]) + 1, work, receipt)

    def make_count(self, work: Path, receipt: Receipt) -> None:
        """Moves a folder of work to submitted/, and what was there onto the shelf.

        Whole folders are renamed, so a crash leaves each attempt complete, with its own receipt.
        """
        place = self.course, self.assignment, self.student
        submitted = self.course.submitted(self.assignment, self.student)
        if submitted.exists():
            self._put(self.counting, submitted, read_receipt(*place))
        write_receipt(*place, receipt)
        submitted.parent.mkdir(parents=True, exist_ok=True)
        work.rename(submitted)

    def _put(self, number: int, work: Path, receipt: Receipt) -> None:
        kept = self.folder(number)
        write_atomically(kept.with_suffix(".json"), receipt.model_dump_json(indent=1))
        work.rename(kept)
