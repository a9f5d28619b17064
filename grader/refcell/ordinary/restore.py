"""Finds the released cells in a student's notebook, and restores missing or protected ones.

nbgrader's own version of this stops grading the whole class at a duplicated cell, and scores
nothing for a cell that is deleted or has lost its metadata. On an intact notebook, the two give the
same result.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

from refcell.notebook.saved.reading import SavedCell
from refcell.notebook.template import seal
from refcell.ordinary.given import CellType, GivenCell, GivenNotebook
from refcell.wording.message import Message, message


@dataclass(frozen=True)
class RestoredCell:
    """Holds one cell of a student's notebook after repair, as it will be graded."""

    cell: SavedCell
    at: int  # the position of the released cell that it is or follows; -1 if above them all
    given: GivenCell | None = None  # None for the student's own, or a plain one that they edited
    saved_at: int | None = None  # its place in the student's file; None if it was put back

    @property
    def is_typed(self) -> bool:
        """True if the cell holds some of the student's own work."""
        if self.given:
            return self.given.is_answer and self.cell.source != self.given.released.source
        # A sealed cell is as an earlier release gave it.
        return bool(self.cell.source.strip() or self.cell.images) and not self.cell.sealed

    @property
    def is_instructors(self) -> bool:
        """True for a test or a read-only cell, which the student cannot change."""
        return bool(self.given and self.given.role in (CellType.TEST, CellType.READ_ONLY))

    @property
    def code(self) -> str:
        """Gives the code to run for this cell, or "" for a text cell.

        It is also "" for a deleted answer cell that was put back, since its placeholder code could
        overwrite an answer that the student gave in another cell.
        """
        is_stub = self.saved_at is None and self.given and self.given.is_answer
        return self.cell.source if self.cell.is_code and not is_stub else ""


@dataclass
class Restored:
    given: GivenNotebook
    saved: list[SavedCell]
    cells: list[RestoredCell] = field(default_factory=list)
    repairs: list[Message] = field(default_factory=list)

    @cached_property
    def typed(self) -> list[str]:
        """Lists the text and pictures of every cell that holds the student's own work."""
        return work_in(self.cells)

    @cached_property
    def likeness(self) -> float:
        """Measures from 0 to 1 how much the student's notebook resembles the released one.

        It is the share of the released cells, other than answer cells, that appear unchanged.
        """
        fixed = [cell.released.source.strip() for cell in self.given.cells if not cell.is_answer]
        sources = {cell.source.strip() for cell in self.saved}
        withdrawn = sum(cell.sealed for cell in self.saved)
        return min(1, (sum(it in sources for it in fixed) + withdrawn) / len(fixed)) if fixed else 1

    @cached_property
    def found(self) -> int:
        """Counts the cells with nbgrader metadata that were found in the student's notebook."""
        return sum(
            bool(it.given and it.given.master) and it.saved_at is not None for it in self.cells
        )


def work_in(cells: list[RestoredCell]) -> list[str]:
    return [piece for it in cells if it.is_typed for piece in (it.cell.source, *it.cell.images)]


def restore(given: GivenNotebook, saved: list[SavedCell]) -> Restored:
    saved = [replace(cell, sealed=seal(cell.source) in given.withdrawn) for cell in saved]
    restored = Restored(given, saved)
    places = _places(given, saved, restored.repairs)
    is_given = {saved_at: at for at, saved_at in places.items()}
    missing = defaultdict(list)  # by the place in the student's file that they go above
    for at, cell in enumerate(given.cells):
        if cell.master and at not in places:
            missing[_room_for(at, given, places, len(saved))].append(at)
            if saved and (cell.master.is_code or cell.is_graded):
                restored.repairs.append(message("repair.missing", cell=_named(cell)))
    last = -1
    for saved_at in range(len(saved) + 1):
        for last in missing[saved_at]:
            restored.cells.append(RestoredCell(given.cells[last].locked, last, given.cells[last]))
        if saved_at in is_given:
            last = is_given[saved_at]
            restored.cells.append(_as_given(last, saved_at, restored))
        elif saved_at < len(saved):
            restored.cells.append(RestoredCell(saved[saved_at], last, None, saved_at))
    return restored


def _places(given: GivenNotebook, saved: list[SavedCell], repairs: list[Message]) -> dict[int, int]:
    """Maps each released cell's position to that of the student's copy, if they have one."""
    by_name, by_text = defaultdict(list), defaultdict(list)
    for saved_at, cell in enumerate(saved):
        by_text[cell.source.strip()].append(saved_at)
        for name in set(cell.names):
            by_name[name].append(saved_at)
    places: dict[int, int] = {}
    ids = {cell.master.id for cell in given.cells if cell.master}
    for at, each in enumerate(given.cells):
        if each.master and (copies := by_name[each.master.id]):
            edited = [it for it in copies if saved[it].source != each.released.source]
            places[at] = (each.is_answer and edited or copies)[-1]
            if len(copies) > 1:
                repairs.append(message("repair.copied", cell=_named(each)))
    # The rest are known by Jupyter's own ids, or else by their text. Stubs all have the same text.
    for by_id in (True, False):
        for at, each in enumerate(given.cells):
            if at in places or (each.is_answer and not by_id):
                continue
            alike = by_text[each.released.source.strip()]
            if by_id:
                alike = [it for name in each.released.names for it in by_name[name]]
            taken = set(places.values())
            if free := [it for it in alike if it not in taken and ids.isdisjoint(saved[it].names)]:
                places[at] = free[0]
    return places


def _room_for(at: int, given: GivenNotebook, places: dict[int, int], end: int) -> int:
    """Returns the position in the student's notebook at which to put back released cell `at`.

    If the student added cells where it used to be, a read-only cell goes above them. An answer cell
    or a test goes below them, since they may hold the answer.
    """
    above = max((each for each in places if each < at), default=-1)
    if any(
        each.is_answer or each.role is CellType.TEST for each in given.cells[above + 1 : at + 1]
    ):
        below = min((each for each in places if each > at), default=None)
        return max(end if below is None else places[below], places.get(above, -1) + 1)
    return places.get(above, -1) + 1


def _as_given(at: int, saved_at: int, restored: Restored) -> RestoredCell:
    given, saved = restored.given.cells[at], restored.saved[saved_at]
    is_edited = saved.source.strip() != given.released.source.strip()
    if given.role is CellType.PLAIN:
        return RestoredCell(saved, at, None if is_edited else given, saved_at)
    if given.released.is_code and not saved.is_code:
        restored.repairs.append(message("repair.turned-into-text", cell=_named(given)))
    if given.is_answer:
        return RestoredCell(replace(saved, is_code=given.released.is_code), at, given, saved_at)
    if saved.sealed and not given.released.is_code:  # the student is shown the text that they had
        return RestoredCell(saved, at, given, saved_at)
    if is_edited and given.released.is_code and saved.source != given.locked.source:
        restored.repairs.append(message("repair.overwritten", cell=_named(given)))
    # That the student's copy ran counts only if it had the same code.
    same = saved.source == given.locked.source
    cell = replace(given.locked, ran=saved.ran and same, errors=saved.errors)
    return RestoredCell(cell, at, given, saved_at)


def _named(cell: GivenCell) -> Message:
    return message("cell.named", name=cell.name)
