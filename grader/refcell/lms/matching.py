"""Decides which known student each person in a file is, and never guesses between two."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from refcell.lms.person import OWN_IDS, Person
from refcell.text import simplified

Clues = Callable[[Person], Iterable[str]]


@dataclass
class Match:
    student: str | None = None
    candidates: set[str] = field(default_factory=set)  # with no student: who it might be


@dataclass(frozen=True)
class _Round:
    clues: Clues
    allowed: Callable[[Person, Person], bool]
    known_clues: Clues | None = None  # if not the same
    by_name: bool = False


def match(people: Sequence[Person], known: Mapping[str, Person]) -> list[Match]:
    """A match for each person. The surest clues are used first, and each student once."""
    matches = [Match() for _ in people]
    for each in [
        _Round(own_ids, lambda a, b: True),
        _Round(_lms_user_ids, _same_in_lms),
        _Round(lambda p: _values(p, "id"), _same_in_lms, lambda p: _values(p, "student")),
        _Round(_label, _same_in_lms),
        _Round(_logins, _same_in_lms),
        _Round(handles, lambda a, b: could_be(a, b) or (_same_in_lms(a, b) and _one_name(a, b))),
        _Round(_mailboxes, _nothing_against),
        _Round(_lms_user_ids, _nothing_against, _logins),
        _Round(_name, could_be, by_name=True),
        _Round(_name_orders, _could_be_reordered, by_name=True),
    ]:
        _pair(people, known, matches, each)
    return matches


def _pair(
    people: Sequence[Person], known: Mapping[str, Person], matches: list[Match], how: _Round
) -> None:
    taken = {each.student for each in matches}
    holders = defaultdict(set)
    for student, person in known.items():
        if not (how.by_name and student in taken):
            for clue in (how.known_clues or how.clues)(person):
                holders[clue].add(student)
    options = {}
    for at, person in enumerate(people):
        if not matches[at].student:
            found = {student for clue in how.clues(person) for student in holders[clue]}
            if found := {student for student in found if how.allowed(person, known[student])}:
                options[at] = found
    claims = Counter(student for found in options.values() for student in found)
    for at, found in options.items():
        student = min(found)
        sure = len(found) == 1 and claims[student] == 1 and student not in taken
        if sure and not (how.by_name and (matches[at].candidates or known[student].has_namesake)):
            matches[at].student = student
        else:
            matches[at].candidates |= found


def namesakes(people: Sequence[Person]) -> list[bool]:
    """For each person, whether another of them has the same name."""
    counts = Counter(name for person in people for name in _name(person))
    return [any(counts[name] > 1 for name in _name(person)) for person in people]


def own_ids(person: Person) -> set[str]:
    systems = ((kind.partition("/")[0], value) for kind, value in person.ids.items())
    return {f"{system}:{plain_value(value)}" for system, value in systems if system in OWN_IDS}


def handles(person: Person) -> set[str]:
    return _logins(person) | _values(person, "email")


def could_be(one: Person, other: Person) -> bool:
    return not _differ(one, other, one.ids.keys() - {"label", "student"})


def plain_value(value: str) -> str:
    """Spreadsheets drop a number's leading zeros."""
    return value.lstrip("0") if value.isdigit() else value.casefold()


def _values(person: Person, *kinds: str) -> set[str]:
    return {plain_value(person.ids[kind]) for kind in kinds if kind in person.ids}


def _lms_user_ids(person: Person) -> set[str]:
    """A roster's `lms` does not say which system it is from."""
    return _values(person, "canvas", "brightspace", "lms")


def _label(person: Person) -> set[str]:
    return {person.first_id("label")} - {""}


def _logins(person: Person) -> set[str]:
    return _values(person, "id", "login", "number", "label", "student")


def _mailboxes(person: Person) -> set[str]:
    """`ada` is very likely ada@example.edu."""
    return {value.partition("@")[0] for value in _values(person, "id", "login", "label", "email")}


@lru_cache(maxsize=20_000)
def _words(name: str) -> list[str]:
    return [simplified(word) for word in re.split(r"[\s_-]+", name)]


def _name(person: Person) -> set[str]:
    return {"".join(_words(person.name))} - {""}


def _name_orders(person: Person) -> set[str]:
    """The name begun at each of its words: some systems put the family name first."""
    words = _words(person.name)
    return {"".join(words[at:] + words[:at]) for at in range(len(words))} - {""}


def _one_name(one: Person, other: Person) -> bool:
    return bool(_name_orders(one) & _name_orders(other))


def _differ(one: Person, other: Person, kinds: Iterable[str]) -> bool:
    return any(len(_values(one, kind) | _values(other, kind)) > 1 for kind in kinds)


def _same_in_lms(one: Person, other: Person) -> bool:
    return not _differ(one, other, OWN_IDS)


def _nothing_against(one: Person, other: Person) -> bool:
    both_named = all(p.last_name or (p.alias and "label" not in p.ids) for p in (one, other))
    return could_be(one, other) and (not both_named or _one_name(one, other))


def _could_be_reordered(one: Person, other: Person) -> bool:
    """Moodle writes all names in one order, so there Li Wei is not Wei Li."""
    return could_be(one, other) and not (one.in_moodle and other.in_moodle)
