"""The course's table of contents: which chapter has which number and which exercises."""

import contextlib
import re
from pathlib import Path

from refcell.errors import RefcellError
from refcell.exercises.content import nearest_content
from refcell.exercises.exercise_set import chapter_files

STARTED_IN = Path.cwd()
_DECLARED = re.compile(r"^@exercise\b.*?^def (\w+)", re.MULTILINE | re.DOTALL)


def course_root() -> Path:
    """The course that the notebook started in, wherever `os.chdir` has gone since."""
    with contextlib.chdir(STARTED_IN):
        return nearest_content()


def notebooks_folder(root: Path) -> Path:
    """A hand-out keeps its notebooks at the top."""
    return root / "notebooks" if (root / "notebooks").is_dir() else root


def readers_folder(root: Path) -> Path:
    """Where the reader's notebooks are. Someone with no copy of the course uses the installed one,
    which is not theirs to write in."""
    has_copy = STARTED_IN.resolve().is_relative_to(root.resolve())
    return notebooks_folder(root) if has_copy else STARTED_IN


def self_study_notebook(root: Path, assignment: str) -> Path:
    return root / "notebooks" / "homework" / f"{assignment}.ipynb"


def chapter_sources(root: Path) -> dict[str, Path]:
    """Stems (`01-two-groups`) and their Jupytext sources, in reading order."""
    files = sorted((root / "notebooks" / "sources").glob("[0-9][0-9]-*.md"))
    return {file.stem: file for file in files}


def chapter_stems(root: Path) -> list[str]:
    """A hand-out has no sources, and keeps its notebooks at the top."""
    return list(chapter_sources(root)) or sorted(f.stem for f in root.glob("[0-9][0-9]-*.ipynb"))


def chapter_number(stem: str) -> int:
    return int(stem[:2])


def chapter_of(section: str) -> int:
    """The number of the chapter in `chapter#Heading`, or 0 if it names none."""
    return int(found[0]) if (found := re.match(r"\d\d(?=-)", section)) else 0


def file_key(root: Path, solutions: Path) -> str:
    """Names a solutions file wherever the course is moved to: "two_groups", "drills/odds"."""
    return solutions.relative_to(root / "solutions").with_suffix("").as_posix()


def solutions_file(root: Path, stem: str) -> Path:
    """`01-two-groups` has its exercises in solutions/two_groups.py."""
    return root / "solutions" / f"{stem[3:].replace('-', '_')}.py"


def stem_of(root: Path, solutions: Path) -> str | None:
    return next((s for s in chapter_stems(root) if solutions_file(root, s) == solutions), None)


def exercise_homes(root: Path) -> dict[str, Path]:
    """The file of every exercise, apart from any whose name two chapters use."""
    return {name: files[0] for name, files in _declaring(root).items() if len(files) == 1}


def refuse_shared_names(root: Path, only: str | None = None) -> None:
    """A check knows only the exercise's name, so no two chapters may use the same one."""
    for name, files in _declaring(root).items():
        if len(files) > 1 and only in (None, name):
            both = " and ".join(f"solutions/{file.name}" for file in files)
            raise RefcellError(f"{both} each have an exercise called {name}. Rename one of them.")


def _declaring(root: Path) -> dict[str, list[Path]]:
    """The files that declare each name. None is run, so a broken one harms only its own chapter."""
    files: dict[str, list[Path]] = {}
    for file in chapter_files(root):
        source = file.read_text(encoding="utf-8", errors="replace")
        for name in dict.fromkeys(_DECLARED.findall(source)):
            files.setdefault(name, []).append(file)
    return files
