"""Gathers an ordinary assignment's notebooks, tests and files, ready for grading."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from refcell.errors import log
from refcell.files import digest
from refcell.gradebook.nbgrader_tables import MasterNotebook
from refcell.grading.loose_work import OtherFiles
from refcell.grading.outline import Outline, PartOutline
from refcell.grading.releases import (
    ReleasedQuestion,
    ReleaseRecord,
    Releases,
    file_version,
    signs_of,
)
from refcell.notebook.saved.reading import SavedCell, Unreadable, read_notebook
from refcell.notebook.template import seal
from refcell.ordinary.given import (
    CellType,
    GivenCell,
    GivenNotebook,
    Part,
    as_markdown,
    read_given,
)
from refcell.ordinary.source_files import SourceFiles, supporting_files
from refcell.sandbox.limits import Limits


@dataclass(frozen=True)
class OrdinaryPlan:
    name: str
    source: SourceFiles
    release: Path
    masters: list[MasterNotebook]
    limits: Limits
    releases: Releases = field(default_factory=Releases)  # all that went out

    @property
    def files(self) -> dict[str, Path]:
        return self.source.paths

    @cached_property
    def pictures(self) -> OtherFiles:
        """Gives the assignment's own picture files, for the text cells that link to them."""
        return OtherFiles([path for path in self.files.values() if OtherFiles.is_picture(path)])

    @cached_property
    def notebooks(self) -> list[GivenNotebook]:
        given = [read_given(self.release, master, self.pictures) for master in self.masters]
        signs = signs_of(cell.released for each in given for cell in each.cells)
        return [replace(each, withdrawn=self.releases.signs.difference(signs)) for each in given]

    @cached_property
    def parts(self) -> dict[str, Part]:
        return {name: part for each in self.notebooks for name, part in each.parts.items()}

    def describe_release(self) -> ReleaseRecord:
        """Returns a record of the questions, cells and files in this assignment's release."""
        return ReleaseRecord(
            questions={
                name: ReleasedQuestion(wording=part.wording, signs=signs_of(part.question))
                for name, part in self.parts.items()
            },
            signs=signs_of(cell.released for each in self.notebooks for cell in each.cells),
            files={name: file_version(it) for name, it in supporting_files(self.release).items()},
        )

    @cached_property
    def cells(self) -> dict[str, GivenCell]:
        """Maps the name of each cell that has nbgrader metadata to that cell."""
        return {cell.name: cell for each in self.notebooks for cell in each.cells if cell.master}

    @cached_property
    def outline(self) -> Outline:
        parts: dict[str, PartOutline] = {}
        for notebook in self.notebooks:
            where = f"{notebook.name}, " if len(self.notebooks) > 1 else ""
            for name, part in notebook.parts.items():
                is_test = part.cell.role is CellType.TEST
                parts[name] = PartOutline(
                    number=len(parts) + 1,
                    title=where + part.title,
                    written=not is_test,
                    reread="",
                    points=part.cell.points,
                    key=(self._code if is_test else "") + self._rewording(name),
                )
        # A test gives its partial credit in points, so other points mean running it again.
        tests = [(name, part.points) for name, part in parts.items() if not part.written]
        release = digest(map(str.encode, [self._code, repr([tests, sorted(self.cells)])]))
        return Outline(title=self.name, personal=False, release=release, parts=parts)

    def _rewording(self, part: str) -> str:
        """Returns a hash of a part's question if it has changed since its first release, or "".

        The hash is stored with each verdict, so rewording a question gets it judged again.
        """
        wording = self.parts[part].wording
        return "" if self.releases.wordings(part)[:1] in ([], [wording]) else seal(wording)

    @cached_property
    def _code(self) -> str:
        """Gives a hash of all the instructor's code and data that a submission is run with."""
        locked = (it for it in self.cells.values() if it.released.is_code and not it.is_answer)
        return digest(map(str.encode, [self.source.digest, *(it.locked.source for it in locked)]))

    @cached_property
    def solutions(self) -> dict[str, SavedCell]:
        """Maps each answer cell's name to the instructor's solved version in source/."""
        found = {}
        for notebook in self.notebooks:
            try:
                cells = read_notebook(self.source.folder / notebook.file, notebook.file)
            except (Unreadable, OSError):
                log.warning("The solutions in %s cannot be read.", notebook.file, exc_info=True)
                continue
            by_id = {cell.names[0]: cell for cell in cells if cell.names}
            for given in notebook.cells:
                if given.master and given.is_answer and given.master.id in by_id:
                    found[given.name] = by_id[given.master.id]
        return found

    def model_answer(self, notebook: GivenNotebook, part: Part) -> str:
        """Returns the instructor's solution to a part, or a task's mark scheme, as Markdown."""
        if part.cell.role is CellType.TASK:
            return part.cell.hidden
        cells = [part.cell] if part.cell.is_answer else [notebook.cells[at] for at in part.lead]
        answers = (self.solutions[cell.name] for cell in cells if cell.name in self.solutions)
        return "\n\n".join(map(as_markdown, answers))
