"""Reads the files that Blackboard writes.

Download:  `HW 1_alovelace_attempt_2027-02-01-09-26-00_hw.ipynb`, and a `.txt` receipt for each.
Gradebook: `Last Name, First Name, Username, Student ID, HW 1 [Total Pts: 20 Score] |71`.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from refcell.errors import RefcellError
from refcell.lms.archive import STUDENT_LIMIT, File
from refcell.lms.file_names import named_like
from refcell.lms.grade_column import GradeColumn
from refcell.lms.person import Person
from refcell.lms.submission import Submission
from refcell.lms.system import System
from refcell.lms.times import read_time
from refcell.sheets.sheet import Row, Sheet

_FILE_NAME = re.compile(  # `head` is the title and the username; the word `attempt` is translated
    r"(?P<who>(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5}))(?:_(?P<rest>.+)|\.txt)"
)
_GRADE_TITLE = re.compile(
    r"(?P<title>.*) \[[^\]:]+: *(?P<up_to>[^\]\d]*)(?P<max>\d[\d.,]*) ?(?P<shown_as>[^\]]*)\].*"
)


class Blackboard(System):
    name = "blackboard"
    upload_advice = "In Blackboard, attach each page to the attempt that it is named after."

    def submissions(
        self, files: list[File], assignment: str, download_name: str
    ) -> Iterator[Submission]:
        names = named_like(_FILE_NAME, files)
        people = {}
        for match, file in names:
            person = None if match["rest"] else _person_on_receipt(file)
            if person and match["head"].endswith(f"_{person.ids['login']}"):
                people[match["head"]] = person
        # Titles and usernames can both hold underscores: a receipt shows where the title ends.
        titles = [head.removesuffix(person.ids["login"]) for head, person in people.items()]
        shared = os.path.commonprefix([match["head"] for match, _ in names])
        titles.append(shared[: shared.rfind("_") + 1])
        for match, file in names:
            head = match["head"]
            title = next(title for title in titles if head.startswith(title))
            yield Submission(
                people.get(head) or Person(ids={"login": head.removeprefix(title)}),
                [file if match["rest"] else file.renamed("blackboard-receipt.txt")],
                attempt=match["time"],
                time=read_time("{}-{}-{} {}:{}:{}".format(*match["time"].split("-"))),
                feedback_prefix=f"{match['who']}_",
            )

    def is_gradebook(self, sheet: Sheet) -> bool:
        return "lastaccess" in sheet.titles or any(map(_GRADE_TITLE.fullmatch, sheet.header.cells))

    def grade_in(self, cell: str) -> str:
        # New work is shown by these words, with any earlier grade in brackets.
        waiting = re.fullmatch(r"(?i)(?:needs grading|in progress) ?(?:\((.*)\))?", cell)
        return super().grade_in(waiting[1] or "" if waiting else cell)

    def grade_columns(self, sheet: Sheet, student_rows: list[Row]) -> Iterator[GradeColumn]:
        for at, header in enumerate(sheet.header.cells):
            if match := _GRADE_TITLE.fullmatch(header):
                in_points = not re.match("Percentage|Letter|Text|Complete", match["shown_as"])
                if in_points and not match["up_to"]:  # a total is worth `up to` some points
                    maximum = re.sub(r"[.,](?=\d\d0$)", "", match["max"])  # 1,000 is a thousand
                    yield GradeColumn(at, match["title"], maximum)

    def person_columns(self, sheet: Sheet, by_title: dict[str, int]) -> dict[str, int]:
        columns = dict(by_title)
        if "id" in columns:
            columns["number"] = columns.pop("id")
        if not columns.keys() & {"login", "last"} and len(sheet.titles) > 3:
            columns.update(last=0, first=1, login=2)  # translated titles, in Blackboard's order
        return columns


def _person_on_receipt(file: File) -> Person | None:
    """Reads the student from a receipt's first line, `Name: Ada Lovelace (alovelace)`."""
    with suppress(RefcellError):  # the damage is reported when the student's files are read
        start = file.read()[:500] if STUDENT_LIMIT.allows(file.size, 1) else b""
        if line := re.match(r"[^:\n]*: *(.*) \((.+)\)", start.decode(errors="replace")):
            return Person.named(line[1], {"login": line[2]})
    return None
