"""The files that an assignment's notebooks run beside. Nothing here imports a large library."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from refcell.files import digest


@dataclass(frozen=True)
class SourceFiles:
    """All in source/ASSIGNMENT but its notebooks, which hold the solutions."""

    folder: Path

    @cached_property
    def paths(self) -> dict[str, Path]:
        """By relative name."""
        found = {path.relative_to(self.folder): path for path in sorted(self.folder.rglob("*"))}
        return {
            name.as_posix(): path
            for name, path in found.items()
            if path.is_file()
            and path.suffix != ".ipynb"
            and {".ipynb_checkpoints", "__pycache__", ".git", ".DS_Store"}.isdisjoint(name.parts)
        }

    @cached_property
    def digest(self) -> str:
        pieces = []
        for name, path in self.paths.items():
            with path.open("rb") as file:
                pieces += [ascii(name).encode(), hashlib.file_digest(file, "sha256").digest()]
        return digest(pieces)
