"""Reads the files that Brightspace writes.

Download:  `4417-91 - Ada Lovelace - Feb 1, 2027 926 AM/hw.ipynb`, and a page that lists them.
Gradebook: `OrgDefinedId, Username, HW 1 Points Grade <Numeric MaxPoints:20>`, with no user id.
"""

import re
from collections.abc import Iterator
from datetime import datetime

from refcell.lms.archive import File
from refcell.lms.file_names import named_like
from refcell.lms.grade_column import GradeColumn
from refcell.lms.person import Person
from refcell.lms.submission import Submission
from refcell.lms.system import System
from refcell.lms.times import read_time
from refcell.sheets.sheet import Row, Sheet

_FILE_NAME = re.compile(
    r"(?P<who>(?P<user>\d+)-(?P<folder>\d+) - (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! ?- ).)*\b20\d\d\b(?:(?! ?- ).)*))(?: - (?P<rest>.+))?"
)
_STUDENT_NUMBER = re.compile(r"\b[A-Za-z]{0,2}\d{5,}\b")
_TIME = re.compile(
    r"(?P<day>.+) (?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d) ?(?P<half>[AaPp]\.? ?[Mm])?\.?"
)
_GRADE_TITLE = re.compile(r"(?P<title>.*) Points Grade(?: <(?P<details>.*)>)?", re.I)


class Brightspace(System):
    name = "brightspace"
    has_user_ids = True
    upload_advice = 'In Brightspace, upload the zip with "Add Feedback Files".'

    def submissions(
        self, files: list[File], assignment: str, download_name: str
    ) -> Iterator[Submission]:
        names = named_like(_FILE_NAME, files)
        # One number is the student's and the other the assignment's, which all the files share.
        varies = {key: len({match[key] for match, _ in names}) > 1 for key in ("user", "folder")}
        user = "folder" if varies["folder"] and not varies["user"] else "user"
        for match, file in names:
            name, ids = match["name"], {self.name: match[user]}
            if number := _STUDENT_NUMBER.search(name):  # some sites add it to the name
                name, ids["number"] = name.replace(number[0], "").strip(" -_"), number[0]
            login, dash, rest = name.partition(" - ")
            if dash and " " not in login:  # and others put the username before it
                name, ids["login"] = rest, login
            yield Submission(
                Person.named(name, ids),
                [file],
                attempt=match["time"],
                time=_time_in_name(match["time"]),
                feedback_prefix=match["who"] + (" - " if match["rest"] else "/"),
            )

    def why_unplaced(self, file: File) -> str | None:
        return None if file.parts[-1] == "index.html" else super().why_unplaced(file)

    def is_gradebook(self, sheet: Sheet) -> bool:
        return "endoflineindicator" in sheet.titles or "orgdefinedid" in sheet.titles

    def grade_columns(self, sheet: Sheet, student_rows: list[Row]) -> Iterator[GradeColumn]:
        for at, header in enumerate(sheet.header.cells):
            if match := _GRADE_TITLE.fullmatch(header):
                stated = re.search(r"Max ?Points: ?([\d.,]+)", match["details"] or "", re.I)
                yield GradeColumn(at, match["title"], stated[1] if stated else match["details"])


def _time_in_name(text: str) -> datetime | None:
    """Parses a time like `Feb 1, 2027 926 AM`, which is 9:26 as written in a file's name."""
    found = _TIME.fullmatch(" ".join(text.split()))
    return read_time(found.expand(r"\g<day> \g<hour>:\g<minute> \g<half>")) if found else None
