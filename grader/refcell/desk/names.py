"""Hides a student's name and ids where they have typed them in their own answer."""

import re
from html import escape

from refcell.gradebook.rows import StudentRow
from refcell.gradebook.student_grade import StudentGrade
from refcell.grading.html_text import rewrite_text

HIDDEN = "[name]"
_SHORTEST = 3


class Names:
    def __init__(self, person: StudentRow, typed_id: str) -> None:
        names = [word for word in f"{person.first_name} {person.last_name}".split() if word[1:]]
        ids = [person.id, person.email, person.lms_user_id, typed_id]
        ids = [each for each in ids if len(each) >= _SHORTEST + each.isdigit()]
        any_name = "|".join(map(re.escape, names))
        # A name by itself has to be in its own letter case, since it may be a word: Will, Mark.
        ways = [f"(?i:{re.escape(each)})" for each in sorted(ids, key=len, reverse=True)]
        ways += [rf"(?i:(?:{any_name})(?:[\s,._-]*(?:{any_name}))+)", any_name] if names else []
        self._pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(ways) or '(?!)'})(?![^\W_])")

    def hidden(self, html: str, can_be_shown: bool) -> str:
        """With `can_be_shown`, each name is kept in an attribute, for the page to put back."""

        def hide(text: str) -> str:
            shown, end = [], 0
            for found in self._pattern.finditer(text):
                kept = f' data-name="{escape(found[0])}"' if can_be_shown else ""
                shown += [escape(text[end : found.start()]), f"<span{kept}>{HIDDEN}</span>"]
                end = found.end()
            return "".join(shown) + escape(text[end:])

        return rewrite_text(html, hide)


def full_name(person: StudentRow | StudentGrade) -> str:
    return f"{person.first_name} {person.last_name}".strip()
