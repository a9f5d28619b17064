"""Describes each release of an assignment, and tells which one a submitted notebook came from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from refcell.files import digest
from refcell.notebook.saved.reading import SavedCell
from refcell.notebook.template import seal

RELEASES_FORMAT = 1
Fit = tuple[int, ...]  # counts of what a notebook shares with a release, the weightiest first


class ReleasedQuestion(BaseModel):
    wording: str  # Markdown, with `{name}` for each of the student's own numbers
    signs: list[str]  # the `signs_of` the cells that ask it


class ReleaseRecord(BaseModel):
    """Records the questions and files that went out to students in one release."""

    questions: dict[str, ReleasedQuestion]  # by part
    signs: list[str]  # the `signs_of` all its cells
    files: dict[str, str]  # the `file_version` of each file beside the notebooks, by name
    draw: str = ""  # its `draw_digest`, if solutions/ declares it

    def wording(self, part: str) -> str | None:
        return self.questions[part].wording if part in self.questions else None

    @property
    def phrases(self) -> set[tuple[str, ...]]:
        return _phrases(question.wording for question in self.questions.values())

    @property
    def id(self) -> str:
        """Gives a short hash to name the release. It is stored, so never change the algorithm."""
        return digest(map(str.encode, [*self.signs, *sorted(self.files.values())]))[:8]


class Releases(BaseModel):
    """Holds every recorded release of one assignment."""

    format: int = RELEASES_FORMAT
    by_id: dict[str, ReleaseRecord] = {}  # oldest first
    current: str = ""  # the id of the one that is in release/ now

    def wordings(self, part: str) -> list[str]:
        """Returns every version of a part's question that went out, oldest first."""
        return [it.questions[part].wording for it in self.by_id.values() if part in it.questions]

    @cached_property
    def first_questions(self) -> dict[str, list[str]]:
        """Maps each part to its question as first released, in a list of one. Grading assumes this
        wording when it has no record of which one a student saw.
        """
        parts = (part for each in self.by_id.values() for part in each.questions)
        return {part: self.wordings(part)[:1] for part in parts}

    @cached_property
    def signs(self) -> frozenset[str]:
        return frozenset(sign for each in self.by_id.values() for sign in each.signs)

    @cached_property
    def file_versions(self) -> frozenset[str]:
        return frozenset(it for each in self.by_id.values() for it in each.files.values())

    def worked_from(self, cells: Sequence[SavedCell], files: Iterable[str] = ()) -> str:
        """Returns the id of the release that a student's notebook most likely came from.

        `files` are hashes of the files that came with it. Returns "" if no release matches, or if
        several match equally well.
        """
        fits = self._fits({*signs_of(cells), *files}, cells)
        best = _best({name: fit for name, fit in fits.items() if any(fit)})
        return best[0] if len(best) == 1 else ""

    def questions_in(self, cells: Sequence[SavedCell]) -> dict[str, list[str]]:
        """Returns, by part, which released wording of the question a student's notebook came with.

        Releases are compared on that question's own cells, and ties are broken by the rest of the
        notebook. If several wordings still tie, all are listed, newest first. Only released text is
        returned, so a student's edit to a question never becomes the question.
        """
        signs = set(signs_of(cells))
        by_part: dict[str, dict[str, Fit]] = defaultdict(dict)
        for name, elsewhere in reversed(self._fits(signs, cells).items()):
            for part, question in self.by_id[name].questions.items():
                fit, versions = (len(signs.intersection(question.signs)), *elsewhere), by_part[part]
                versions[question.wording] = max(fit, versions.get(question.wording, fit))
        return {part: _best(versions) for part, versions in by_part.items()}

    def _fits(self, signs: set[str], cells: Sequence[SavedCell]) -> dict[str, Fit]:
        """Scores how well a notebook matches each release, by release id.

        A score counts the cell and file hashes (`signs`) that they share, and then the three-word
        phrases. Phrases help when the student has edited the cell in which two releases differ.
        """
        phrases = _phrases(cell.source for cell in cells) if len(self.by_id) > 1 else set()
        return {
            name: (
                len(signs.intersection([*release.signs, *release.files.values()])),
                len(phrases & release.phrases) if phrases else 0,
            )
            for name, release in self.by_id.items()
        }


def signs_of(cells: Iterable[SavedCell]) -> list[str]:
    """Returns hashes by which these cells can be recognised in a student's copy.

    A cell has up to two. The hash of its text still matches if its metadata is lost, and the hash
    kept in its metadata still matches if its text is edited.
    """
    signs = (sign for cell in cells for sign in (seal(cell.source), cell.given_as))
    return sorted(set(filter(None, signs)))


def file_version(path: Path) -> str:
    """Returns a digest of a file that ignores line endings, which copying can change."""
    return digest([path.read_bytes().replace(b"\r\n", b"\n").rstrip()])


def _best(fits: Mapping[str, Fit]) -> list[str]:
    return [name for name, fit in fits.items() if fit == max(fits.values())]


def _phrases(texts: Iterable[str]) -> set[tuple[str, ...]]:
    """Returns every three consecutive words in a line. A line's start and end count as words."""
    lines = (["", *line.split(), ""] for text in texts for line in text.splitlines())
    return {tuple(words[at : at + 3]) for words in lines for at in range(len(words) - 2)}
