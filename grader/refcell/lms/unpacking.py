"""Reads one student's files, and any zips among them, up to a limit on size and number."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from refcell.errors import RefcellError
from refcell.lms import archive
from refcell.lms.archive import File, Unplaced

_ZIP_DEPTH = 2
_LONGEST_NAME_BYTES = 200


def unpack(files: Iterable[File], unplaced: list[Unplaced]) -> dict[str, bytes]:
    """Returns one student's files as {safe relative path: content}, with their zips opened.

    Files that are left out, such as those over the size limit, are appended to `unplaced`.
    """
    contents: dict[str, bytes] = {}
    for parts, content in _read_all(files, unplaced, _ZIP_DEPTH, spent=[]):
        contents[_free_path(parts, contents)] = content
    return contents


def _read_all(
    files: Iterable[File], unplaced: list[Unplaced], depth: int, spent: list[int]
) -> list[tuple[tuple[str, ...], bytes]]:
    """Lists each file's path and content, notebooks first, opening zips `depth` levels deep.

    Each file's size is appended to `spent`, so that nested zips all count towards one size limit.
    """
    limit = archive.STUDENT_LIMIT
    found = []
    for file in sorted(files, key=lambda each: (not each.is_notebook, each.size, each.parts)):
        if not limit.allows(sum(spent) + file.size, len(spent) + 1):
            unplaced.append(Unplaced(file.origin, f"it takes the student over {limit}"))
            continue
        spent.append(file.size)
        if file.is_zip and depth:
            try:
                inner = archive.list_inner_zip(file, limit)
                opened = _read_all(inner.files, unplaced, depth - 1, spent)
                unplaced += inner.refused
                if opened:
                    found += opened
                    continue
            except RefcellError as error:
                unplaced.append(Unplaced(file.origin, f"kept, but not opened: {error}"))
        found.append((file.parts, file.read()))
    return found


def _free_path(parts: tuple[str, ...], taken: Iterable[str]) -> str:
    """Joins `parts` into a safe path, adding a number as in `hw (2).ipynb` if it is already taken.

    Names that differ only in letter case count as the same, as they do on some file systems.
    """
    folded = [f"{path.casefold()}/" for path in taken]
    path = PurePosixPath()
    for depth, part in enumerate(map(_portable, parts), 1):
        name, count = PurePosixPath(part), 1
        while _clashes(f"{path / part}/".casefold(), folded, is_file=depth == len(parts)):
            count += 1
            part = f"{name.stem} ({count}){name.suffix}"
        path /= part
    return str(path)


def _clashes(path: str, taken: list[str], is_file: bool) -> bool:
    return any(other.startswith(path) for other in taken) if is_file else path in taken


def _portable(name: str) -> str:
    """Makes a name legal on Windows, not hidden, and short enough for any file system."""
    name = re.sub(r'[\x00-\x1f<>:"|?*\ud800-\udfff]', "_", name).rstrip(". ") or "_"
    name = re.sub(r"^\.", "_.", name)  # what follows an LMS's prefix may begin with a dot
    return name.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
