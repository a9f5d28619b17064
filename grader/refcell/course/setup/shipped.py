"""Remembers the files that refcell put into a course, to detect the instructor's edits."""

import codecs
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from refcell.authoring.outgoing import CONTENT
from refcell.course.upgrade.shipped_0_1 import DEFAULT_RECORD
from refcell.errors import RefcellError
from refcell.files import digest, write_atomically

SHIPPED_FILE = "shipped.json"
_CLUTTER = {"__pycache__", ".ipynb_checkpoints", ".git", ".DS_Store", "Thumbs.db"}


def record_shipped(root: Path) -> None:
    """Saves a hash of each file of a new, unedited course in shipped.json."""
    write_atomically(root / SHIPPED_FILE, json.dumps(fingerprints(root), indent=1) + "\n")


def as_shipped(root: Path) -> dict[str, str]:
    """Returns the hash that each content file had when the course was made, by its path."""
    record = root / SHIPPED_FILE if (root / SHIPPED_FILE).exists() else DEFAULT_RECORD
    try:
        return TypeAdapter(dict[str, str]).validate_json(record.read_bytes())
    except ValidationError:
        raise RefcellError(
            f"{record} is damaged. Delete it, and any file that refcell cannot vouch for will be "
            "kept as yours."
        ) from None


def fingerprints(root: Path) -> dict[str, str]:
    """Maps the path of each file in notebooks/, solutions/ and datasets/ to its hash."""
    files = (file for name in CONTENT for file in files_under(root / name))
    return {file.relative_to(root).as_posix(): _fingerprint(file) for file in files}


def files_under(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yields the files under `path` in order, or `path` itself if it is a file, skipping what
    editors and Python leave behind.

    Links are followed, unless they are broken or lead back to a folder `above`.
    """
    if path.is_file():
        yield path
    elif path.is_dir() and not any(each.is_relative_to(path.resolve()) for each in above):
        for entry in sorted(path.iterdir()):
            if entry.name not in _CLUTTER:
                yield from files_under(entry, (*above, path.resolve()))


def _fingerprint(file: Path) -> str:
    """Returns a hash of a file, ignoring line endings and a notebook's outputs."""
    content = file.read_bytes().removeprefix(codecs.BOM_UTF8)
    if file.suffix == ".ipynb":
        with suppress(ValueError, LookupError, TypeError):
            return notebook_fingerprint(json.loads(content))
    return digest([content.replace(b"\r\n", b"\n").rstrip(b"\n")])


def notebook_fingerprint(notebook: Mapping[str, Any]) -> str:
    cells = ((cell["cell_type"], "".join(cell["source"]).strip()) for cell in notebook["cells"])
    return digest(f"{kind}:{text}".encode() for kind, text in cells if text)
