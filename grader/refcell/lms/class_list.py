"""Reads the people in a roster or in any LMS's gradebook export."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from refcell.lms.file_names import read_time
from refcell.lms.person import Person, named
from refcell.sheets.sheet import Row, Sheet, read_sheet
from refcell.text import simplified

# What each column holds, by its simplified title. The earlier title wins.
_TITLES = {
    "first": "firstname first givenname givennames forename",
    "last": "lastname last surname familyname",
    "name": "fullname name studentname student",
    "email": "email emailaddress studentemail",
    "id": "id studentid",
    "login": "username sisloginid loginid login netid userid user",
    "number": "orgdefinedid sisuserid idnumber studentnumber studentno sid",
    "lms": "lmsuserid",
}
BLACKBOARD_COLUMN = re.compile(
    r"(?P<title>.*) \[[^\]:]+: *(?P<up_to>[^\]\d]*)(?P<max>\d[\d.,]*) ?(?P<shown_as>[^\]]*)\].*"
)
NUMBER = re.compile(r"\d[\d.,]*")


@dataclass(frozen=True)
class Entry:
    row: Row
    person: Person
    submitted_at: datetime | None = None  # only Moodle's worksheet says

    @property
    def key(self) -> str:
        return repr(self.person.ids or self.row.line)


@dataclass(frozen=True)
class ClassList:
    system: str
    sheet: Sheet
    entries: list[Entry]
    person_columns: set[int]

    @property
    def people(self) -> list[Person]:
        """Each once, though a student in two sections may be listed twice."""
        return list({entry.key: entry.person for entry in self.entries}.values())

    def is_test_student(self, person: Person) -> bool:
        return self.system == "canvas" and person.name == "Test Student"


def read_class_list(path: Path) -> ClassList:
    sheet = read_sheet(path)
    titles = [simplified(title) for title in sheet.header.cells]
    columns = {}
    for kind, spellings in _TITLES.items():
        if found := [titles.index(title) for title in spellings.split() if title in titles]:
            columns[kind] = found[0]
    system = _system(sheet, titles)
    if system == "canvas":
        columns["canvas"] = columns.pop("id")
    elif system == "blackboard":
        _place_blackboard(columns, titles)
    elif system == "moodle":
        _place_moodle(columns, sheet, titles)
    if not columns.keys() - {"first"}:
        raise sheet.error(
            sheet.header,
            "no column says who the students are. "
            "Title them id, first_name, last_name and email (any one will do but first_name).",
        )
    times = _column(titles, "lastmodifiedsubmission")
    entries = [
        Entry(row, person, None if times is None else read_time(cell(row, times)))
        for row in sheet.rows
        if (person := _person(sheet, row, columns, system))
    ]
    _check_repeats(sheet, entries)
    if not entries:
        raise sheet.error(sheet.header, "there are no students below the header.")
    return ClassList(system, sheet, entries, set(columns.values()))


def cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def moodle_grade_columns(sheet: Sheet) -> tuple[int, int] | None:
    """Where a worksheet has the grade and its maximum. Moodle translates the titles."""
    titles = [simplified(title) for title in sheet.header.cells]
    if "grade" in titles and "maximumgrade" in titles:
        return titles.index("grade"), titles.index("maximumgrade")
    for at in reversed(range(3, len(titles) - 2)):
        grades, maxima, changeable = ({cell(r, at + by) for r in sheet.rows} for by in (-1, 0, 1))
        if (
            len(maxima) == 1
            and all(map(NUMBER.fullmatch, maxima | (grades - {""})))
            and all(each and not NUMBER.match(each) for each in changeable)
        ):
            return at - 1, at
    return None


def _check_repeats(sheet: Sheet, entries: list[Entry]) -> None:
    """One student may be listed twice, but two students may not share an id."""
    first: dict[str, Entry] = {}
    for entry in entries:
        if key := entry.person.first_id("canvas", "moodle", "id", "login", "number"):
            earlier = first.setdefault(key.casefold(), entry)
            if earlier.person != entry.person:
                problem = f"{key} is also on line {earlier.row.line}, with other details."
                raise sheet.error(entry.row, problem)


def _column(titles: list[str], title: str) -> int | None:
    return titles.index(title) if title in titles else None


def _system(sheet: Sheet, titles: list[str]) -> str:
    if "id" in titles and "section" in titles and ("sisloginid" in titles or _has_points(sheet)):
        return "canvas"
    if "endoflineindicator" in titles or "orgdefinedid" in titles:
        return "brightspace"
    if any(map(BLACKBOARD_COLUMN.fullmatch, sheet.header.cells)) or "lastaccess" in titles:
        return "blackboard"
    if "identifier" in titles and "grade" in titles:
        return "moodle"
    words = {re.sub(r"\d+$", "", row.cells[0]) for row in sheet.rows}  # `Participant `, translated
    if len(words) == 1 and len(min(words)) > 2 and moodle_grade_columns(sheet):
        return "moodle"
    return "plain"


def _has_points(sheet: Sheet) -> bool:
    return any("Points Possible" in row.cells for row in sheet.rows[:2])


def _place_blackboard(columns: dict[str, int], titles: list[str]) -> None:
    if "id" in columns:
        columns["number"] = columns.pop("id")
    if (
        not columns.keys() & {"login", "last"} and len(titles) > 3
    ):  # translated titles, in Blackboard's order
        columns.update(last=0, first=1, login=2)


def _place_moodle(columns: dict[str, int], sheet: Sheet, titles: list[str]) -> None:
    columns.pop("id", None)
    columns["moodle"] = _column(titles, "identifier") or 0
    if "identifier" not in titles:
        columns["name"] = 1
        for at in range(2, len(titles)):
            if all(re.fullmatch(r"\S+@\S+", cell(row, at)) for row in sheet.rows):
                columns.setdefault("email", at)


def _person(sheet: Sheet, row: Row, columns: dict[str, int], system: str) -> Person | None:
    # Canvas writes a name that begins with = as ="...".
    values = {kind: re.sub(r'^="(.*)"$', r"\1", cell(row, at)) for kind, at in columns.items()}
    first, last, name = (" ".join(values.pop(key, "").split()) for key in ("first", "last", "name"))
    ids = {kind: _id(sheet, row, kind, value) for kind, value in values.items()}
    ids = {kind: value for kind, value in ids.items() if value}
    person = Person(first, last, ids) if last or not name else named(name, ids)
    if system in ("canvas", "moodle") and system not in ids:
        return None  # the rows of posting policies and points possible
    if simplified(str(person)) in ("", "total", "totaltotal", "totals"):
        return None
    return person


def _id(sheet: Sheet, row: Row, kind: str, text: str) -> str:
    text = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text)))
    if re.fullmatch(r"\d[.,]\d+[Ee]\+\d+", text):
        raise sheet.error(
            row, f"a spreadsheet has rounded an id to {text}. Download the file again."
        )
    if kind == "moodle":
        return "".join(re.findall(r"\d+$", text))
    if text in ("-", "N/A", "n/a", "#N/A") or (kind == "email" and "@" not in text):
        return ""
    return re.sub(r"^(\d+)\.0+$", r"\1", text.removeprefix("#"))  # Brightspace puts # before ids
