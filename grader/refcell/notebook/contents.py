"""Finds the course's chapters, their numbers and their exercises."""

import contextlib
import re
from pathlib import Path

from refcell.errors import RefcellError
from refcell.exercises.content import nearest_content
from refcell.exercises.exercise_set import chapter_files

STARTED_IN = Path.cwd()
_DECLARED = re.compile(r"^@exercise\b.*?^def (\w+)", re.MULTILINE | re.DOTALL)


def course_root() -> Path:
    """Returns the root of the course that the notebook started in, even after `os.chdir`."""
    with contextlib.chdir(STARTED_IN):
        return nearest_content()


def notebooks_folder(root: Path) -> Path:
    """Returns `root`/notebooks in a course, or `root` itself in a student's hand-out."""
    return root / "notebooks" if (root / "notebooks").is_dir() else root


def readers_folder(root: Path) -> Path:
    """Returns the folder in which a reader's progress is saved.

    That is the course's notebooks folder. If the kernel started outside the course, as when refcell
    was installed with pip, it is the folder where the kernel started.
    """
    has_copy = STARTED_IN.resolve().is_relative_to(root.resolve())
    return notebooks_folder(root) if has_copy else STARTED_IN


def self_study_notebook(root: Path, assignment: str) -> Path:
    return root / "notebooks" / "homework" / f"{assignment}.ipynb"


def chapter_sources(root: Path) -> dict[str, Path]:
    """Maps each chapter's stem (`01-two-groups`) to its Jupytext source, in reading order."""
    files = sorted((root / "notebooks" / "sources").glob("[0-9][0-9]-*.md"))
    return {file.stem: file for file in files}


def chapter_stems(root: Path) -> list[str]:
    """Lists the chapters' names, such as `01-two-groups`, in reading order.

    A hand-out has no Jupytext sources, so there the names come from the notebook files.
    """
    return list(chapter_sources(root)) or sorted(f.stem for f in root.glob("[0-9][0-9]-*.ipynb"))


def chapter_number(stem: str) -> int:
    return int(stem[:2])


def chapter_of(section: str) -> int:
    """Returns the chapter number in a `chapter#Heading` reference, or 0 if it has none."""
    return int(found[0]) if (found := re.match(r"\d\d(?=-)", section)) else 0


def file_key(root: Path, solutions: Path) -> str:
    """Returns a file's path within solutions/, without its suffix, such as "drills/odds"."""
    return solutions.relative_to(root / "solutions").with_suffix("").as_posix()


def solutions_file(root: Path, stem: str) -> Path:
    """Returns the path of a chapter's solutions: solutions/two_groups.py for `01-two-groups`."""
    return root / "solutions" / f"{stem[3:].replace('-', '_')}.py"


def stem_of(root: Path, solutions: Path) -> str | None:
    return next((s for s in chapter_stems(root) if solutions_file(root, s) == solutions), None)


def exercise_homes(root: Path) -> dict[str, Path]:
    """Maps each exercise's name to its solutions file. Names that two chapters use are omitted."""
    return {name: files[0] for name, files in _declaring(root).items() if len(files) == 1}


def refuse_shared_names(root: Path, only: str | None = None) -> None:
    """Raises if two chapters use the same name for an exercise.

    If `only` is given, that is the only name that is checked.
    """
    for name, files in _declaring(root).items():
        if len(files) > 1 and only in (None, name):
            both = " and ".join(f"solutions/{file.name}" for file in files)
            raise RefcellError(f"{both} each have an exercise called {name}. Rename one of them.")


def _declaring(root: Path) -> dict[str, list[Path]]:
    """Maps each exercise's name to the files that declare it, without running any of them."""
    files: dict[str, list[Path]] = {}
    for file in chapter_files(root):
        source = file.read_text(encoding="utf-8", errors="replace")
        for name in dict.fromkeys(_DECLARED.findall(source)):
            files.setdefault(name, []).append(file)
    return files
