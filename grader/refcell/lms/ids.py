"""Handles the ids that an LMS gives to students, and chooses a new student's course id."""

import re
import unicodedata
from collections.abc import Container
from dataclasses import replace

from refcell.lms.person import Person, assignment_kind, system_of
from refcell.lms.system import System
from refcell.lms.systems import SYSTEMS, system_named
from refcell.text import id_key, without_accents

USER_ID_KINDS = [system.name for system in SYSTEMS if system.has_user_ids]
OWN_ID_KINDS = [system.name for system in SYSTEMS if system.has_user_ids or system.per_assignment]
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_LONGEST_ID = 50


def own_ids(person: Person) -> set[str]:
    """Returns every id that an LMS gave this person, for any assignment, as `system:id`."""
    ids = ((system_of(kind), value) for kind, value in person.ids.items())
    return {f"{system}:{id_key(value)}" for system, value in ids if system in OWN_ID_KINDS}


def seen_in(person: Person) -> set[str]:
    """Returns the names of the systems that have given this person an id."""
    return set(map(system_of, person.ids)).intersection(OWN_ID_KINDS)


def lms_user_id(person: Person) -> str:
    """Returns the person's `lms_user_id`, as written in nbgrader's gradebook and exported CSVs.

    It is a user id from an LMS if they have one, or else their username or student number.
    """
    return person.first_id(*USER_ID_KINDS, "lms", "login", "number")


def for_assignment(person: Person, system: System, assignment: str | None) -> Person:
    """Returns the person with their id from `system` labelled as belonging to `assignment`.

    For example, a key `LMS` in `Person.ids` becomes `LMS/hw-cats`, or plain `LMS` if
    `assignment` is None. Nothing changes for an LMS whose ids are the same all term.
    """
    if not system.per_assignment:
        return person
    new = assignment_kind(system.name, assignment) if assignment else system.name
    ids = {new if system_of(k) == system.name else k: value for k, value in person.ids.items()}
    return replace(person, ids=ids)


def add_ids(known: Person, ids: dict[str, str]) -> None:
    """Adds the ids found in a roster or download to a student whom the course already knows.

    A new username replaces the old one, which moves to `other_ids`. A new email or student number
    goes into `other_ids`, and the old one stays. An id that is valid for only one assignment
    replaces any earlier id for that assignment.
    """
    for kind, value in ids.items():
        system = system_named(system_of(kind))
        if not system.per_assignment:
            first = known.ids.setdefault(kind, value)
            if kind in ("id", "login", "number", "email") and id_key(first) != id_key(value):
                known.ids[kind], other = (value, first) if kind == "login" else (first, value)
                known.other_ids = sorted({*known.other_ids, other} - {known.ids[kind]})
        elif kind != system.name:
            known.ids[kind] = value
        elif not own_ids(Person(ids={kind: value})) <= own_ids(known):
            known.ids[assignment_kind(kind, f"#{value}")] = value


def new_student_id(person: Person, taken: Container[str]) -> str:
    """Makes a new student's id, which is safe as a folder name and is not already in use.

    `taken` holds the ids in use, casefolded.
    """
    username = person.first_id("id", "login", "label") or person.first_id("email").split("@")[0]
    stem = _folder_name(username)
    if not stem:
        number = person.first_id(*USER_ID_KINDS, "number", "lms")
        number = number if person.name else number or person.first_id(*person.ids)
        pieces = [_folder_name(person.name.lower())[:36], _folder_name(number)]
        stem = "-".join(filter(None, pieces)) or "student"
    student_id, count = stem, 1
    while student_id.casefold() in taken:
        count += 1
        student_id = f"{stem}-{count}"
    return student_id


def _folder_name(text: str) -> str:
    kept = (c if c in "._@-" or unicodedata.category(c)[0] in "LNM" else " " for c in text)
    safe = "-".join(without_accents("".join(kept)).split())[:_LONGEST_ID].strip(".-@")
    return f"student-{safe}" if _RESERVED_ON_WINDOWS.fullmatch(safe) else safe
