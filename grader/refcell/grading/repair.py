"""Rebuilds a submitted notebook against the release.

The student's own cells keep their order and their words. Around them, every cell of the release
appears once, as it was given.
"""

import re
from dataclasses import dataclass, field, replace

from refcell.grading.intake import SavedCell
from refcell.grading.recognise import Recogniser, assigned_names, before_blank
from refcell.notebook.template import WRITTEN_STUB, Role, TemplateCell
from refcell.text import without_spaces

_FILLED_IN = (Role.ID, Role.ANSWER)
_HEADING = re.compile(r"^#+ Part \d+\. .{,200}?\([\d.]+ points?\)")
_NAMES = {
    Role.ID: "student id cell",
    Role.SETUP: "set-up cell",
    Role.ANSWER: "answer cell",
    Role.WRITTEN: "answer cell",
    Role.CHECK: "check cell",
}


@dataclass
class Placed:
    cell: SavedCell
    slot: TemplateCell | None = None  # None for a cell of the student's own
    section: str = ""  # the part that it sits under

    @property
    def untouched(self) -> bool:
        return bool(
            self.slot and without_spaces(self.cell.source) == without_spaces(self.slot.source)
        )


@dataclass
class Repaired:
    cells: list[Placed] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    restored: set[str] = field(default_factory=set)  # names of the cells that were missing

    def work_on(self, part: str) -> str:
        """All that the student typed under one part."""
        typed = (each.cell for each in self.cells if each.section == part and not each.untouched)
        return "\n".join(piece for cell in typed for piece in (cell.source, *cell.images)).strip()


def repair(cells: list[SavedCell], recogniser: Recogniser) -> Repaired:
    return _Repair(recogniser).of(cells)


def _given(slot: TemplateCell) -> Placed:
    return Placed(SavedCell(slot.is_code, slot.source), slot, slot.part)


class _Repair:
    def __init__(self, recogniser: Recogniser) -> None:
        self.recogniser = recogniser
        self.done = Repaired()

    def of(self, cells: list[SavedCell]) -> Repaired:
        placed = self._without_doubles([cell for cell in cells if cell.source.strip()])
        self.done.cells = [each for one in placed for each in self._separate(one)]
        self._keep_one_of_each()
        self._find_sections()
        self._restore_missing()
        self._set_up_first()
        self._drop_blanks_after_answers()
        self._gather_written_answers()
        self.done.repairs = list(dict.fromkeys(self.done.repairs))
        return self.done

    def _note(self, slot: TemplateCell, what: str) -> None:
        if slot.role in _NAMES:
            part = f" of `{slot.part}`" if slot.part else ""
            self.done.repairs.append(f"The {_NAMES[slot.role]}{part} {what}.")

    def _without_doubles(self, cells: list[SavedCell]) -> list[Placed]:
        placed: list[Placed] = []
        for cell in cells:
            slot = self.recogniser.slot_of(cell)
            if slot and placed and (placed[-1].slot, placed[-1].cell.source) == (slot, cell.source):
                self._note(slot, "was there twice in a row; it was run once")
            else:
                placed.append(Placed(cell, slot))
        return placed

    def _separate(self, placed: Placed) -> list[Placed]:
        """Parts a given cell from whatever the student typed into it."""
        cell, slot = placed.cell, placed.slot
        if cell.sealed:  # with no slot, it is of a part that has been withdrawn
            return [_given(slot)] if slot else []
        if slot is None or slot.role is Role.WRITTEN:
            return [placed]
        if slot.role in _FILLED_IN:
            if not cell.is_code and assigned_names(cell.source) & assigned_names(slot.source):
                self._note(slot, "had been turned into text; it was run as code")
                return [Placed(replace(cell, is_code=True), slot)]
            return [placed if cell.is_code else Placed(cell, section=slot.part)]
        if without_spaces(cell.source) == without_spaces(slot.source):
            return [_given(slot)]
        self._note(slot, "had been edited; the original was run as well")
        if not slot.is_code and not cell.is_code:
            lines = set(map(without_spaces, slot.source.splitlines()))
            own = [
                line
                for line in cell.source.splitlines()
                if without_spaces(line) not in lines - {""}
            ]
            own = [_HEADING.sub("", line) for line in own]
            cell = replace(cell, source="\n".join(own).strip())
        theirs = [Placed(cell, section=slot.part)] if cell.source else []
        return [*theirs, _given(slot)] if slot.role is Role.CHECK else [_given(slot), *theirs]

    def _keep_one_of_each(self) -> None:
        for slot in self.recogniser.slots:
            copies = [placed for placed in self.done.cells if placed.slot == slot]
            if slot.role in (*_FILLED_IN, Role.WRITTEN):
                keeper = self._choose_answer(slot, copies)
            else:
                keeper = copies[-1 if slot.role is Role.CHECK else 0] if copies else None
            for copy in copies:
                if copy is not keeper:
                    self._demote(copy, slot, first=copy is copies[0])

    def _choose_answer(self, slot: TemplateCell, copies: list[Placed]) -> Placed | None:
        filled = [copy for copy in copies if not copy.untouched]
        original = [copy for copy in filled if self.recogniser.slot_named(copy.cell) == slot]
        if filled and not original and len(filled) < len(copies):
            self._note(slot, "was left blank; the answer was found in another cell")
        elif len(original) > 1:
            self._note(slot, "was there more than once; every copy was kept, in order")
        return next(iter(original or filled or copies), None)

    def _demote(self, copy: Placed, slot: TemplateCell, first: bool) -> None:
        """A second set-up or answer still runs, as does a blank that a later cell may fill in."""
        runs = slot.role is Role.SETUP or (first and slot.role is Role.ANSWER)
        if copy.untouched and not runs:
            self.done.cells = [placed for placed in self.done.cells if placed is not copy]
        elif slot.role is Role.WRITTEN:
            copy.cell, copy.section = replace(copy.cell, is_code=False), slot.part
        copy.slot = None

    def _find_sections(self) -> None:
        """Text after a check belongs to the next part, if that is written and has no cell."""
        questions = list(self.recogniser.paper.questions.values())
        present = {placed.slot.part for placed in self.done.cells if placed.slot}
        headless = {
            before.id: after.id
            for before, after in zip(questions, questions[1:], strict=False)
            if after.written and after.id not in present
        }
        section, checked = "", False
        for placed in self.done.cells:
            if placed.slot:
                section, checked = placed.slot.part, placed.slot.role is Role.CHECK
            elif checked and not placed.cell.is_code:
                section = headless.get(section, section)
            placed.section = placed.section or section

    def _restore_missing(self) -> None:
        cells, slots = self.done.cells, self.recogniser.slots
        code = (placed.cell.source for placed in cells if placed.cell.is_code)
        assigned = {name for source in code for name in assigned_names(source)}
        for index, slot in enumerate(slots):
            if any(placed.slot == slot for placed in cells):
                continue
            cells.insert(self._place_for(slot, slots[:index]), _given(slot))
            self.done.restored.add(slot.name)
            answered_elsewhere = slot.role is Role.ANSWER and slot.part in assigned
            if slot.role is not Role.WRITTEN and not answered_elsewhere:
                self._note(slot, "was missing and was put back")

    def _set_up_first(self) -> None:
        """The id, then the set-up, then the work, wherever the first two have been moved to."""
        cells = self.done.cells
        roles = [placed.slot and placed.slot.role for placed in cells]
        id_at, setup_at = roles.index(Role.ID), roles.index(Role.SETUP)
        work_at = next((at for at, role in enumerate(roles) if role is Role.ANSWER), len(cells))
        if id_at < setup_at < work_at:
            return
        self.done.repairs.append("The student id and set-up cells were moved back to the top.")
        rest = [placed for at, placed in enumerate(cells) if at not in (id_at, setup_at)]
        top = min(id_at, setup_at, work_at)
        cells[:] = [*rest[:top], cells[id_at], cells[setup_at], *rest[top:]]

    def _drop_blanks_after_answers(self) -> None:
        """A leftover `name = ...` at the end of a cell would undo an answer given above it."""
        blanks = [slot for slot in self.recogniser.slots if slot.role is Role.ANSWER]
        assigned: set[str] = set()
        for placed in (each for each in self.done.cells if each.cell.is_code):
            source = placed.cell.source
            names = assigned_names(source)
            for slot in (slot for slot in blanks if slot.part in names):
                before = before_blank(source, slot.source)
                if before is not None and slot.part in assigned | assigned_names(before):
                    kept = f"{before}\n# {slot.part} is answered above.".lstrip("\n")
                    placed.cell = replace(placed.cell, source=kept)
                    if slot.name not in self.done.restored:
                        self.done.repairs.append(f"A blank that undid `{slot.part}` was left out.")
            assigned |= names

    def _place_for(self, slot: TemplateCell, earlier: list[TemplateCell]) -> int:
        cells = self.done.cells
        section = [at for at, placed in enumerate(cells) if placed.section == slot.part]
        if slot.part and section and slot.role is Role.PROMPT:
            return section[0]
        if slot.part and section and slot.role is Role.CHECK:
            return section[-1] + 1
        if slot.role is Role.READY:
            return len(cells)
        before = earlier[-1] if earlier else None
        after = [at for at, placed in enumerate(cells) if before and placed.slot == before]
        if before and before.part and before.part != slot.part:
            after += [at for at, placed in enumerate(cells) if placed.section == before.part]
        return max(after, default=-1) + 1

    def _gather_written_answers(self) -> None:
        """All the text under a written part goes into the one cell that has its mark box."""
        for box in [placed for placed in self.done.cells if placed.slot]:
            if not box.slot or box.slot.role is not Role.WRITTEN:
                continue
            pieces = [
                placed
                for placed in self.done.cells
                if placed is box
                or (placed.section == box.section and not placed.slot and not placed.cell.is_code)
            ]
            texts = [piece.cell.source.replace(WRITTEN_STUB, "").strip() for piece in pieces]
            text = "\n\n".join(dict.fromkeys(filter(None, texts)))
            if text and (len(pieces) > 1 or self.recogniser.slot_named(box.cell) != box.slot):
                self._note(box.slot, "was rebuilt from the text under its question")
            images = tuple(image for piece in pieces for image in piece.cell.images)
            box.cell = SavedCell(False, text or WRITTEN_STUB, images=images)
            gathered = {id(piece) for piece in pieces if piece is not box}
            self.done.cells = [placed for placed in self.done.cells if id(placed) not in gathered]
