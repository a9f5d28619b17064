"""Finds the supporting files of an ordinary assignment. Nothing here imports a large library."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from refcell.files import digest
from refcell.ordinary.private_files import withheld_files

_CLUTTER = {".ipynb_checkpoints", "__pycache__", ".git", ".DS_Store"}


def supporting_files(folder: Path) -> dict[str, Path]:
    """Maps relative names to paths for the files in `folder`, except top-level notebooks."""
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*"))}
    return {
        name.as_posix(): path
        for name, path in found.items()
        if path.is_file()
        and not (path.suffix == ".ipynb" and path.parent == folder)
        and _CLUTTER.isdisjoint(name.parts)
    }


@dataclass(frozen=True)
class SourceFiles:
    """Holds the files in source/ASSIGNMENT, apart from its notebooks and copies of them."""

    folder: Path

    @cached_property
    def paths(self) -> dict[str, Path]:
        """Maps each file's relative name to its path. Students' code can read all of them."""
        files = supporting_files(self.folder)
        withheld = withheld_files(self.folder, files)
        return {
            name: path
            for name, path in files.items()
            if not (name in withheld and withheld[name].is_copy)
        }

    @cached_property
    def digest(self) -> str:
        """Gives a hash of the supporting files, to tell when they have changed.

        It is stored with grades, so the algorithm must not change. For that reason it still covers
        exports and backups of the notebooks, although grading does not use them.
        """
        pieces = []
        for name, path in supporting_files(self.folder).items():
            if path.suffix != ".ipynb" or name in self.paths:
                with path.open("rb") as file:
                    pieces += [ascii(name).encode(), hashlib.file_digest(file, "sha256").digest()]
        return digest(pieces)
