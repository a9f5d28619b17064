"""Hashes content, and writes files so that a crash cannot leave one half written."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

MEGABYTE = 1 << 20


def write_atomically(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    partial.replace(path)


def digest(pieces: Iterable[bytes]) -> str:
    """Returns one short hash of byte strings. Hashes are stored, so never change the algorithm."""
    whole = hashlib.sha256()
    for piece in pieces:
        whole.update(b"%d:" % len(piece))
        whole.update(piece)
    return whole.hexdigest()[:20]
