"""Hides names and ids where a student has typed them in an answer."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from pathlib import Path

from refcell.gradebook.rows import StudentRow
from refcell.gradebook.student_grade import StudentGrade
from refcell.grading.html_text import rewrite_text

HIDDEN = "[name]"
_BETWEEN_NAMES = r"[\s,._-]*"


def own_pattern(person: StudentRow, typed_id: str, subject: str = "") -> re.Pattern[str]:
    """Returns a regex that matches any of a student's own names and ids.

    `subject` is the assignment's own text, such as its questions. A name that also occurs there as
    a word, such as Van or Ford, is matched only next to another of the student's names.
    """
    names = [word for word in f"{person.first_name} {person.last_name}".split() if word[1:]]
    ids = [person.id, person.email, person.lms_user_id, typed_id]
    ids = [each for each in ids if len(each) >= (4 if each.isdigit() else 3)]
    ways = [f"(?i:{re.escape(each)})" for each in sorted(ids, key=len, reverse=True)]
    if any_name := "|".join(map(re.escape, names)):
        ways.append(rf"(?i:(?:{any_name})(?:{_BETWEEN_NAMES}(?:{any_name}))+)")
    particles = [word for word in person.last_name.split()[:-1] if len(word) <= 3]  # van, de, von
    alone = set(names).difference(particles, re.findall(r"\w+", subject))
    # A name by itself has to be in its own letter case, since it may be a word: Will, Mark.
    return _as_whole_words(ways + sorted(map(re.escape, alone), reverse=True))


@lru_cache(maxsize=8)
def levels_in(release: Path) -> tuple[str, ...]:
    """Returns the levels of every factor in a released assignment's data."""
    tables = (json.loads(path.read_bytes()) for path in release.glob("datasets/*.tidy.json"))
    return tuple(str(it) for table in tables for column in table for it in column.get("levels", ()))


def class_pattern(people: Iterable[StudentRow]) -> re.Pattern[str]:
    """Returns a regex that matches the full name, email or id of anyone in the class.

    It leaves out ids that could be an ordinary word or number.
    """
    ways = set()
    for person in people:
        first, last = person.first_name.split(), person.last_name.split()
        for words in [first + last, last + first] if first and last else []:
            ways.add(_BETWEEN_NAMES.join(map(re.escape, words)))
        for id in (person.id, person.email, person.lms_user_id):
            if len(id) >= (7 if id.isdigit() else 4) and not id.isalpha():
                ways.add(rf"(?<!\d\.){re.escape(id)}")
    return _as_whole_words([f"(?i:{way})" for way in sorted(ways, key=len, reverse=True)])


def _as_whole_words(ways: list[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(ways) or '(?!)'})(?![^\W_])")


def hide(names: re.Pattern[str], html: str, can_be_shown: bool) -> str:
    """Replaces each match of `names` in the HTML with "[name]".

    With `can_be_shown`, the real name is kept in an attribute, so that the marker can reveal it.
    """

    def hide_in(text: str) -> str:
        shown, end = [], 0
        for found in names.finditer(text):
            kept = f' data-name="{escape(found[0])}"' if can_be_shown else ""
            shown += [escape(text[end : found.start()]), f"<span{kept}>{HIDDEN}</span>"]
            end = found.end()
        return "".join(shown) + escape(text[end:])

    return rewrite_text(html, hide_in)


def full_name(person: StudentRow | StudentGrade) -> str:
    return f"{person.first_name} {person.last_name}".strip()
