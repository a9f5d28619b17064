"""A student as one file describes them."""

import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass, field, replace

from refcell.text import without_accents

# Ids of these kinds are one LMS's own. The rest (id, login, number, email, and label, which is
# the name of a file or folder) are not, and one file's `id` may well be another's `login`.
OWN_IDS = ("canvas", "brightspace", "moodle")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_LONGEST_ID = 50


@dataclass
class Person:
    first_name: str = ""
    last_name: str = ""
    # By kind. A Moodle participant id belongs to one assignment, so its kind is `moodle/hw-cats`,
    # or just `moodle` in a worksheet, which does not say what it is for.
    ids: dict[str, str] = field(default_factory=dict)
    alias: str = ""  # a name that is good for matching but not for showing, such as `lovelaceada`
    has_namesake: bool = False  # so the name alone never identifies them

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.alias

    @property
    def lms_user_id(self) -> str:
        return self.first_id("canvas", "brightspace", "lms", "login", "number")

    @property
    def in_moodle(self) -> bool:
        return any(kind.startswith("moodle") for kind in self.ids)

    def first_id(self, *kinds: str) -> str:
        return next((self.ids[kind] for kind in kinds if kind in self.ids), "")

    def __str__(self) -> str:
        known_as = self.first_id("id", "login", "email", "number", *self.ids)
        if self.name and known_as and known_as != self.name:
            return f"{self.name} ({known_as})"
        return self.name or known_as


def named(full_name: str, ids: dict[str, str]) -> Person:
    """From `Lovelace, Ada` or `Ada Lovelace`. `Smith, Jr.` is a last name."""
    name = " ".join(full_name.split())
    bare = re.sub(r",? (Jr|Sr|II|III|IV)\.?$", "", name)
    last, comma, first = bare.rpartition(",")
    if not comma:
        first, _, last = bare.rpartition(" ")
    return Person(first.strip(), last.strip() + name.removeprefix(bare), ids)


def with_participant_as(person: Person, kind: str) -> Person:
    """The person in a Moodle file, with their participant id under another kind."""
    ids = {kind if old.startswith("moodle") else old: value for old, value in person.ids.items()}
    return replace(person, ids=ids)


def new_student_id(person: Person, taken: Container[str]) -> str:
    """A folder name that is safe for nbgrader, and whose casefold is not in `taken`."""
    handle = person.first_id("id", "login", "label") or person.ids.get("email", "").split("@")[0]
    stem = _safe(handle)
    if not stem:
        number = person.first_id("canvas", "brightspace", "number", "lms")
        number = number if person.name else number or person.first_id(*person.ids)
        stem = "-".join(filter(None, [_safe(person.name.lower())[:36], _safe(number)])) or "student"
    student_id, count = stem, 1
    while student_id.casefold() in taken:
        count += 1
        student_id = f"{stem}-{count}"
    return student_id


def _safe(text: str) -> str:
    kept = (c if c in "._@-" or unicodedata.category(c)[0] in "LNM" else " " for c in text)
    safe = "-".join(without_accents("".join(kept)).split())[:_LONGEST_ID].strip(".-@")
    return f"student-{safe}" if _RESERVED_ON_WINDOWS.fullmatch(safe) else safe
