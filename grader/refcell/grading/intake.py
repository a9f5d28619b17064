"""Finds and reads the files of one submission. They are untrusted, and are never changed."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from refcell.files import digest
from refcell.notebook.record import Record, records_in
from refcell.notebook.template import SEAL, seal
from refcell.sandbox.job import MEGABYTE
from refcell.sandbox.limits import Limits

MOST_FILES = 500
DEEPEST = 8
NBGRADER_FILES = ("timestamp.txt", "submission_secret.txt")
_NOT_WORK = {"__pycache__", "__MACOSX", "site-packages", "node_modules"}
# A folder with one of these is the hand-out's own copy of refcell, of any release,
# or a Python environment.
_LIBRARY_SIGNS = ("notebook/verbs.py", "learner/verbs.py", "pyvenv.cfg", "conda-meta")
# Jupyter attaches a pasted picture to its cell; Colab writes it into the text.
_PICTURE = re.compile(r"!\[[^\[\]]*\]\((?:attachment:[^()]*|(data:image/[^()]*))\)")


class Unreadable(Exception):
    """The message completes a sentence that begins with the file's name."""


@dataclass(frozen=True)
class SavedCell:
    is_code: bool
    source: str
    names: tuple[str, ...] = ()  # its ids in nbgrader, Jupyter and Colab, where it has them
    sealed: bool = False  # it is as some release gave it
    ran_cleanly: bool = False  # it was saved as run, with no error
    records: tuple[Record, ...] = ()
    images: tuple[str, ...] = ()  # pasted into a text cell, as data: addresses


def submitted_files(folder: Path) -> list[Path]:
    """The student's files, shallowest first. Links are left out, since one could point anywhere."""
    return list(islice(_walk(folder), MOST_FILES))


def _walk(folder: Path) -> Iterator[Path]:
    level = [folder]
    for _ in range(DEEPEST):
        entries: list[os.DirEntry[str]] = []
        for each in level:
            with suppress(OSError):  # one closed folder must not stop the class
                entries += os.scandir(each)
        level = []
        for entry in sorted(entries, key=os.fspath):
            path = Path(entry)
            if entry.name.startswith(".") or entry.name in (*_NOT_WORK, *NBGRADER_FILES):
                continue
            if entry.is_file(follow_symlinks=False):
                yield path
            elif entry.is_dir(follow_symlinks=False) and not _is_library(path):
                level.append(path)


def _is_library(folder: Path) -> bool:
    with suppress(OSError):
        return any((folder / sign).exists() for sign in _LIBRARY_SIGNS)
    return False


def submission_digest(folder: Path, limits: Limits) -> str:
    def pieces() -> Iterator[bytes]:
        for path in submitted_files(folder):
            yield os.fsencode(path.relative_to(folder))
            with suppress(OSError), path.open("rb") as file:
                yield file.read(min(path.stat().st_size, int(limits.notebook_mb * MEGABYTE)))

    return digest(pieces())


def looks_like_notebook(path: Path) -> bool:
    if path.suffix.lower() == ".ipynb":
        return True
    with suppress(OSError), path.open("rb") as file:
        start = file.read(20_000)
        return b'"cells"' in start and start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")
    return False


def read_notebook(path: Path, limits: Limits) -> list[SavedCell]:
    if path.stat().st_size > limits.notebook_mb * MEGABYTE:
        raise Unreadable(f"is larger than the limit of {limits.notebook_mb:g} MB")
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be opened ({error.strerror})") from None
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Unreadable(_cause(content, error)) from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise Unreadable("is not a Jupyter notebook of format 4")
    if len(cells) > limits.notebook_cells:
        raise Unreadable(f"has more than the limit of {limits.notebook_cells} cells")
    return [_cell(cell) for cell in cells if isinstance(cell, dict)]


def _cause(content: bytes, error: Exception) -> str:
    if not content.strip():
        return "is empty"
    if b"\n<<<<<<< " in b"\n" + content:
        return "has the marks of an unresolved merge conflict"
    if isinstance(error, UnicodeDecodeError):
        return "is not UTF-8 text"
    if isinstance(error, json.JSONDecodeError) and error.doc.lstrip().startswith("{"):
        return f"is cut off or damaged at line {error.lineno}"
    return "is not a Jupyter notebook"


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    text = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return text.encode(errors="replace").decode().replace("\r\n", "\n")


def _cell(cell: dict[str, Any]) -> SavedCell:
    outputs = cell["outputs"] if isinstance(cell.get("outputs"), list) else []
    failed = any(_table(output).get("output_type") == "error" for output in outputs)
    metadata, source = _table(cell.get("metadata")), _text(cell.get("source"))
    names = _table(metadata.get("nbgrader")).get("grade_id"), cell.get("id"), metadata.get("id")
    attachments = map(_table, _table(cell.get("attachments")).values())
    images = [
        f"data:{mime};base64,{''.join(_text(data).split())}"
        for bundle in attachments
        for mime, data in bundle.items()
    ]
    is_code = cell.get("cell_type") == "code"
    if not is_code:
        images += filter(None, _PICTURE.findall(source))
        source = _PICTURE.sub("(picture below)", source)
    return SavedCell(
        is_code=is_code,
        source=source,
        sealed=metadata.get(SEAL) == seal(source),
        names=tuple(name for name in names if isinstance(name, str)),
        ran_cleanly=bool(cell.get("execution_count")) and not failed,
        records=tuple(records_in(outputs)),
        images=tuple(images),
    )
