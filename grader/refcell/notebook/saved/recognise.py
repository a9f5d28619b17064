"""Works out which cell of the original homework notebook each submitted cell began as."""

import re
from collections.abc import Iterable
from functools import cached_property

from refcell.files import digest
from refcell.notebook.released_assignment import ReleasedAssignment
from refcell.notebook.saved.reading import SavedCell
from refcell.notebook.template import Role, TemplateCell, template_cells
from refcell.text import without_spaces

_TARGETS = re.compile(r"^[ \t]*+\(?([\w ,]{1,200})\)?(?::[\w\[\], .|]{1,80})? ?=(?!=)", re.M)
_CALL = re.compile(r"""\b(check|ask)\(\s*["'](\w+)["']""")
_BEGIN = re.compile(r"""\bbegin\(\s*["']([\w.-]+)["']""")


def assigned_names(source: str) -> set[str]:
    """Returns the names that code assigns to. It uses a pattern, since the code may not parse."""
    return {name for targets in _TARGETS.findall(source) for name in re.findall(r"\w+", targets)}


def checked_parts(source: str) -> set[str]:
    """Returns the part names in the code's `check` calls: "slope" for `check("slope", b)`."""
    return {part for verb, part in _CALL.findall(source) if verb == "check"}


def before_blank(source: str, blank: str) -> str | None:
    """Returns `source` without the placeholder `blank`, such as `slope = ...`, at its end.

    Returns None if the code does not end with that placeholder.
    """
    lines, left = source.splitlines(), without_spaces(blank)
    while lines and left:
        line = lines.pop().partition("#")[0]
        if not left.endswith(without_spaces(line)):
            return None
        left = left.removesuffix(without_spaces(line))
    return None if left or line[0].isspace() else "\n".join(lines)  # a block needs its last line


def assignments_named(cells: list[SavedCell]) -> set[str]:
    """Returns the assignments that these cells name in a call to `begin`."""
    return {name for cell in cells for name in _BEGIN.findall(cell.source)}


class Recogniser:
    """Matches a student's cells to the cells of the notebook as it was released.

    `earlier` holds the question texts from other releases of the assignment, so that an old wording
    is not mistaken for the student's own writing.
    """

    def __init__(self, released: ReleasedAssignment, earlier: Iterable[str] = ()) -> None:
        self.released = released
        self.templates = template_cells(released)
        self.by_role = {(template.role, template.part): template for template in self.templates}
        self.earlier_lines = {line for wording in earlier for line in wording.splitlines()}

    @cached_property
    def _by_name(self) -> dict[str, TemplateCell]:
        names = {template.name: template for template in self.templates}
        return names | {digest([name.encode()]): template for name, template in names.items()}

    @cached_property
    def _by_source(self) -> dict[str, TemplateCell]:
        # Every written answer starts from the same words, so those say nothing.
        return {
            without_spaces(template.source): template
            for template in self.templates
            if template.role is not Role.WRITTEN
        }

    def template_named(self, cell: SavedCell) -> TemplateCell | None:
        """Returns the released cell that has the same id as this submitted cell, or None."""
        return next((self._by_name[name] for name in cell.names if name in self._by_name), None)

    def template_of(self, cell: SavedCell) -> TemplateCell | None:
        """Returns the handed-out cell that `cell` began as, or None if the student added `cell`."""
        if template := self._by_source.get(without_spaces(cell.source)):
            return template
        if template := self.template_named(cell):
            return template
        return (
            self._code_template(cell.source) if cell.is_code else self._text_template(cell.source)
        )

    def _code_template(self, source: str) -> TemplateCell | None:
        if _BEGIN.search(source):
            return self.by_role[Role.SETUP, ""]
        names = assigned_names(source)
        if "student_id" in names:
            return self.by_role[Role.ID, ""]
        for template in self.templates:
            if template.role in (Role.ANSWER, Role.CODE) and template.part in names:
                return template
        if call := _CALL.search(source):
            return self.by_role.get((Role(call[1]), call[2]))
        return None

    def _text_template(self, source: str) -> TemplateCell | None:
        first = source.strip().partition("\n")[0]
        for template in self.templates:
            if template.role is Role.PROMPT:  # its number and points may have changed since
                title = self.released.questions[template.part].title
                if first.startswith("#") and f". {title} (" in first:
                    return template
            elif template.role in (Role.TITLE, Role.CLOSING) and template.source.startswith(
                f"{first}\n"
            ):
                return template
        return None
