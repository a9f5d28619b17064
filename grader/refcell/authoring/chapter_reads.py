"""Finds out which files a chapter or a drill reads, by running it, and caches the result.

The results for refcell's own chapters are stored in shipped_reads.json, so those need not be run.
After editing one, update that file with `python -m refcell.authoring.chapter_reads`.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from refcell.authoring.outgoing import CONTENT, visible_files
from refcell.errors import RefcellError
from refcell.exercises.content import CODEBOOK, bundled_content
from refcell.files import digest, write_atomically
from refcell.notebook.contents import chapter_sources, solutions_file
from refcell.notebook.drills import drill_files
from refcell.notebook.progress_file import OTHER_FILE

SHIPPED_READS = Path(__file__).with_name("shipped_reads.json")
_CACHE = ".cache/chapters/reads.json"
_MOST_SECONDS = 1800


@dataclass(frozen=True)
class Lesson:
    """Describes a chapter or a drill. Its notebook or its solutions file may be absent."""

    name: str
    solutions: Path
    notebook: Path | None = None

    @cached_property
    def cells(self) -> list[tuple[str, str, dict[str, Any]]]:
        """Lists the type, text and metadata of each cell in the lesson's notebook."""
        try:
            cells = json.loads(self.notebook.read_bytes())["cells"] if self.notebook else []
            return [(it["cell_type"], "".join(it["source"]), dict(it["metadata"])) for it in cells]
        except (ValueError, LookupError, TypeError):
            raise RefcellError(f"{self.notebook} is not a sound notebook. Mend it.") from None

    @cached_property
    def digest(self) -> str:
        """Gives a hash of the lesson's code and solutions, ignoring its prose and outputs."""
        code = [text for kind, text, _ in self.cells if kind == "code" and text.strip()]
        file = self.solutions
        key = [file.name, _file_digest(file)] if file.is_file() else []
        return digest(map(str.encode, [*key, *code]))


class Reads(BaseModel):
    """Records the files that one run of a lesson opened."""

    files: dict[str, str]  # each with a digest, since its content may decide what else is read
    reaches_up: bool = False  # whether its own code opened a file outside notebooks/
    written: list[str] = []  # the files that it makes itself
    errors: list[str] = []
    neighbours: str = ""  # a digest of the other files' names, since it may search for files

    def still_holds(self, root: Path) -> bool:
        with suppress(OSError):
            is_same = all(_file_digest(root / name) == was for name, was in self.files.items())
            return is_same and self.neighbours in ("", _neighbours(root, list(self.files)))
        return False


_BY_DIGEST = TypeAdapter(dict[str, Reads])


def shipped_lessons(root: Path) -> list[Lesson]:
    notebooks = (root / "notebooks" / f"{stem}.ipynb" for stem in chapter_sources(root))
    return [
        *(Lesson(it.stem, solutions_file(root, it.stem), it) for it in notebooks),
        *drills(root),
    ]


def drills(root: Path) -> list[Lesson]:
    """Returns a Lesson for each drill topic in solutions/drills/, skipping any other file there."""
    texts = {file: file.read_bytes() for file in drill_files(root).values()}
    return [
        Lesson(f"the drill {file.name}", file)
        for file, text in texts.items()
        if b"Assignment(" in text and b"@exercise" in text and b"Sample(" not in text
    ]


def reads_of(root: Path, lessons: Sequence[Lesson], say: Callable[[str], None]) -> list[Reads]:
    """Returns the files that each lesson reads, running only lessons that have changed."""
    known = {it: reads for it, reads in _stored(SHIPPED_READS).items() if reads.still_holds(root)}
    cached = {it: reads for it, reads in _stored(root / _CACHE).items() if reads.still_holds(root)}
    known |= cached
    if unknown := [each for each in lessons if each.digest not in known]:
        say(f"Running {', '.join(each.name for each in unknown)}, to see which files are needed.")
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            runs = pool.map(lambda each: watch(root, each), unknown)
            fresh = {each.digest: reads for each, reads in zip(unknown, runs, strict=True)}
        for reads in fresh.values():
            reads.neighbours = _neighbours(root, list(reads.files))
        known |= fresh
        cached |= {it: reads for it, reads in fresh.items() if not reads.errors}
        with suppress(OSError):  # it is only a cache
            write_atomically(root / _CACHE, _BY_DIGEST.dump_json(cached))
    return [known[each.digest] for each in lessons]


def watch(root: Path, lesson: Lesson) -> Reads:
    """Runs the lesson in a new Python process, and returns the files that it opened."""
    with tempfile.TemporaryDirectory() as aside:
        report = Path(aside, "report.json")
        paths = filter(None, [root, report, lesson.solutions, lesson.notebook])
        # -P keeps notebooks/ off the path until refcell has been imported.
        command = [sys.executable, "-B", "-P", "-m", "refcell.authoring.watched_run"]
        apart = {"IPYTHONDIR": aside, OTHER_FILE: os.devnull, "MPLBACKEND": "agg"}
        try:
            done = subprocess.run(
                [*command, *map(str, paths)],
                cwd=root / "notebooks" if (root / "notebooks").is_dir() else root,
                env=os.environ | apart,
                input=b"",
                capture_output=True,
                timeout=_MOST_SECONDS,
            )
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        except subprocess.TimeoutExpired:
            cause = f"it ran for more than {_MOST_SECONDS // 60} minutes."
        if not report.is_file():
            raise RefcellError(
                f"Nothing was sent out, because {lesson.name} cannot be run: "
                f"{cause or 'it ended Python.'}"
            )
        found = json.loads(report.read_bytes())
    names = (name for name in found["files"] if name != CODEBOOK and (root / name).is_file())
    return Reads(**found | {"files": {name: _file_digest(root / name) for name in names}})


def _stored(path: Path) -> dict[str, Reads]:
    with suppress(OSError, ValueError):
        return _BY_DIGEST.validate_json(path.read_bytes())
    return {}


def _file_digest(file: Path) -> str:
    return digest([file.read_bytes().replace(b"\r", b"")])


def _neighbours(root: Path, files: list[str]) -> str:
    folders = {*CONTENT, *(name.partition("/")[0] for name in files)}
    return digest(os.fsencode(name) for it in sorted(folders) for name in visible_files(root, it))


if __name__ == "__main__":
    content = bundled_content()
    table = {each.digest: watch(content, each) for each in shipped_lessons(content)}
    write_atomically(SHIPPED_READS, _BY_DIGEST.dump_json(table, indent=1, exclude_defaults=True))
