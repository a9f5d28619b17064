"""Tells which cell of the release a submitted cell is, by its content or what metadata is left."""

import re
from functools import cached_property

from refcell.files import digest
from refcell.grading.intake import SavedCell
from refcell.notebook.released_assignment import ReleasedAssignment
from refcell.notebook.template import Role, TemplateCell
from refcell.text import without_spaces

_TARGETS = re.compile(r"^[ \t]*+\(?([\w ,]{1,200})\)?(?::[\w\[\], .|]{1,80})? ?=(?!=)", re.M)
_CALL = re.compile(r"""\b(check|ask)\(\s*["'](\w+)["']""")
_BEGIN = re.compile(r"""\bbegin\(\s*["']([\w.-]+)["']""")


def assigned_names(source: str) -> set[str]:
    """Found by pattern, since the code may hold magics or not parse at all."""
    return {name for targets in _TARGETS.findall(source) for name in re.findall(r"\w+", targets)}


def before_blank(source: str, blank: str) -> str | None:
    """The code before the blank as it was given, if only comments come after it."""
    lines, left = source.splitlines(), without_spaces(blank)
    while lines and left:
        line = lines.pop().partition("#")[0]
        if not left.endswith(without_spaces(line)):
            return None
        left = left.removesuffix(without_spaces(line))
    return None if left or line[0].isspace() else "\n".join(lines)  # a block needs its last line


def assignments_named(cells: list[SavedCell]) -> set[str]:
    return {name for cell in cells for name in _BEGIN.findall(cell.source)}


class Recogniser:
    def __init__(self, paper: ReleasedAssignment, slots: list[TemplateCell]) -> None:
        self.paper = paper
        self.slots = slots
        self.by_role = {(slot.role, slot.part): slot for slot in slots}

    @cached_property
    def _by_name(self) -> dict[str, TemplateCell]:
        names = {slot.name: slot for slot in self.slots}
        return names | {digest([name.encode()]): slot for name, slot in names.items()}

    @cached_property
    def _by_source(self) -> dict[str, TemplateCell]:
        # Every written answer starts from the same words, so those say nothing.
        return {
            without_spaces(slot.source): slot
            for slot in self.slots
            if slot.role is not Role.WRITTEN
        }

    def slot_named(self, cell: SavedCell) -> TemplateCell | None:
        return next((self._by_name[name] for name in cell.names if name in self._by_name), None)

    def slot_of(self, cell: SavedCell) -> TemplateCell | None:
        if slot := self._by_source.get(without_spaces(cell.source)):
            return slot
        if slot := self.slot_named(cell):
            return slot
        return self._code_slot(cell.source) if cell.is_code else self._text_slot(cell.source)

    def _code_slot(self, source: str) -> TemplateCell | None:
        if _BEGIN.search(source):
            return self.by_role[Role.SETUP, ""]
        names = assigned_names(source)
        if "student_id" in names:
            return self.by_role[Role.ID, ""]
        for slot in self.slots:
            if slot.role is Role.ANSWER and slot.part in names:
                return slot
        if call := _CALL.search(source):
            return self.by_role.get((Role(call[1]), call[2]))
        return None

    def _text_slot(self, source: str) -> TemplateCell | None:
        first = source.strip().partition("\n")[0]
        for slot in self.slots:
            if slot.role is Role.PROMPT:  # its number and points may have changed since
                title = self.paper.questions[slot.part].title
                if first.startswith("#") and f". {title} (" in first:
                    return slot
            elif slot.role in (Role.TITLE, Role.CLOSING) and slot.source.startswith(f"{first}\n"):
                return slot
        return None
