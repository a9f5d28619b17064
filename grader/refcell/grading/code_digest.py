"""Digests of refcell's own files, which tell when an upgrade has changed what they do."""

from functools import cache
from pathlib import Path

import refcell
from refcell.files import digest

# The code that decides verdicts. Wording is left out, since it changes no score.
CHECKER = (
    *("answers", "procedures", "exercises", "checking"),
    *("text.py", "silence.py", "grading/judging.py"),
)


def checker_digest() -> str:
    """Tells one checker from another. Every verdict is stored with it."""
    return code_digest(*CHECKER)


@cache
def code_digest(*names: str) -> str:
    """A digest of these packages and files, whatever their line endings."""
    files = []
    for path in map(Path(refcell.__file__).parent.joinpath, names):
        inside = (file for file in path.rglob("*.*") if file.suffix in (".py", ".toml", ".html"))
        files += [path] if path.is_file() else sorted(inside)
    return digest(file.read_bytes().replace(b"\r", b"") for file in files)
