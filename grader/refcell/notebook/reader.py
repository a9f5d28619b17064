"""Passes a reader's `check`, `hint` and `solution` calls to the chapter that has the exercise."""

from difflib import get_close_matches
from pathlib import Path

from refcell.errors import RefcellError, unknown
from refcell.exercises.exercise_set import read_chapter
from refcell.notebook import contents
from refcell.notebook.display import show
from refcell.notebook.practice import NOT_SAVED, Practice
from refcell.notebook.progress_file import progress_file


class Reader:
    def __init__(self) -> None:
        self._practices: dict[Path, Practice] = {}
        self._latest: Path | None = None

    def check(self, id: str, answer: object) -> None:
        homes = contents.exercise_homes(contents.course_root())
        if id not in homes and isinstance(answer, str) and answer in homes:
            raise RefcellError(f'The name comes first: `check("{answer}", {answer})`.')
        self._practice_of(id, homes).check(id, answer)

    def hint(self, id: str) -> None:
        self._practice_of(id, contents.exercise_homes(contents.course_root())).hint(id)

    def solution(self, id: str) -> None:
        self._practice_of(id, contents.exercise_homes(contents.course_root())).solution(id)

    def progress(self, chapter: object = None) -> None:
        path = self._latest if chapter is None else _chapter_file(chapter)
        if path:
            self._practice(path).progress()
        else:
            _show_whole_course()

    def _practice_of(self, id: str, homes: dict[str, Path]) -> Practice:
        if id in homes:
            return self._practice(homes[id])
        contents.refuse_shared_names(contents.course_root(), only=id)
        if self._latest:  # an edit may have broken the very line that declares it
            self._practice(self._latest)
        nearest = get_close_matches(id[:100], homes, n=1)
        advice = (
            f'Did you mean `"{nearest[0]}"`?'
            if nearest
            else "An exercise has the name of the variable in its answer cell."
        )
        raise RefcellError(f'There is no exercise called `"{id[:100]}"`. {advice}')

    def _practice(self, path: Path) -> Practice:
        """Returns the Practice for a solutions file, reloading the file if it was edited."""
        old = self._practices.get(path)
        if old is None or old.exercise_set.source != path.read_text(encoding="utf-8-sig"):
            root = contents.course_root()
            new = Practice(read_chapter(root, path), results=progress_file(root))
            self._practices[path] = new
            if old:
                new.carry_on_from(old)
        self._latest = path
        return self._practices[path]


def _show_whole_course() -> None:
    from refcell.notebook.overview import overview  # no other notebook need wait for it

    root = contents.course_root()
    results = progress_file(root)
    for each in overview(root, results.attempts()):
        show(each)
    if results.has_failed:
        show(NOT_SAVED)


def _chapter_file(chapter: object) -> Path | None:
    """Returns the solutions file for a chapter such as 1 or "two-groups", or None for "all"."""
    root = contents.course_root()
    stems = contents.chapter_stems(root)
    asked = str(chapter).strip().lower().removesuffix(".ipynb").replace("_", "-").replace(" ", "-")
    if asked == "all":
        return None
    for stem in stems:
        if asked in (stem, stem[:2], stem[3:], str(contents.chapter_number(stem))):
            if not (path := contents.solutions_file(root, stem)).is_file():
                raise RefcellError(f"The chapter {stem} has no exercises.")
            return path
    raise unknown("chapter", chapter, stems)
