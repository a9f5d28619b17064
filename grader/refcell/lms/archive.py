"""Lists the files in a zip or folder, which may be damaged or unsafe.

Nothing is extracted to the path that a zip gives for it.
"""

import io
import os
import re
import stat
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from refcell.errors import RefcellError

_CLUTTER = re.compile(
    r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|~\$.*|.*-checkpoint\.ipynb"
)
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Limit:
    megabytes: int
    files: int

    def allows(self, size: int, files: int) -> bool:
        return size <= self.megabytes * 2**20 and files <= self.files

    def __str__(self) -> str:
        return f"the limit of {self.megabytes:,} MB unpacked or {self.files:,} files"


DOWNLOAD_LIMIT = Limit(megabytes=10_000, files=200_000)
STUDENT_LIMIT = Limit(megabytes=200, files=1000)


@dataclass(frozen=True)
class Unplaced:
    """Records a file that was not collected, and the reason."""

    file: str
    reason: str


@dataclass(frozen=True)
class File:
    """Describes a file in a download. Its content is read only when it is wanted."""

    origin: str  # its full name in the download, for messages
    parts: tuple[str, ...]  # of its path
    size: int
    read: Callable[[], bytes]  # raises RefcellError if the file is damaged
    zipped_at: int | None = None  # its date in a zip, as the number YYYYMMDDhhmmss

    @property
    def is_notebook(self) -> bool:
        """True if the name is a notebook's, even with an added ending as in `hw.ipynb.txt`."""
        return ".ipynb" in self.parts[-1].lower()

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")

    @property
    def may_hold_notebook(self) -> bool:
        return self.is_notebook or self.is_zip

    def renamed(self, *parts: str) -> "File":
        """Copies this File with a new path: `renamed("a", "", "b.txt")` gives a/b.txt."""
        return replace(self, parts=tuple(filter(None, parts)) or ("file",))


@dataclass
class Listing:
    files: list[File] = field(default_factory=list)
    refused: list[Unplaced] = field(default_factory=list)


@contextmanager
def open_download(path: Path) -> Iterator[Listing]:
    """Lists the files in a folder or zip, or a lone notebook, for reading inside a `with` block."""
    if path.is_dir():
        yield list_folder(path, DOWNLOAD_LIMIT)
    elif not path.is_file():
        raise RefcellError(f"There is no file or folder {path}.")
    elif ".ipynb" in path.name.lower() and path.suffix.lower() != ".zip":
        yield Listing([_on_disk(path, path.name, path.stat())])
    else:
        with _open_zip(path, str(path)) as archive:
            yield _list_zip(archive, str(path), DOWNLOAD_LIMIT)


def list_folder(folder: Path, limit: Limit) -> Listing:
    """Lists the files under a folder, skipping hidden files, `__MACOSX` and the like.

    A symbolic link is listed as refused, and is never followed.
    """
    listing, size = Listing(), 0

    def unreadable(error: OSError) -> None:
        listing.refused.append(Unplaced(str(error.filename), f"cannot be read: {error.strerror}"))

    for place, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not _CLUTTER.fullmatch(name))
        for path in (Path(place, name) for name in sorted(names) + folders):
            status, origin = path.lstat(), path.relative_to(folder).as_posix()
            if _CLUTTER.fullmatch(path.name) or stat.S_ISDIR(status.st_mode):
                continue
            if not stat.S_ISREG(status.st_mode):
                listing.refused.append(Unplaced(origin, "it is a link, not a file"))
                continue
            size += status.st_size
            listing.files.append(_on_disk(path, origin, status))
            if not limit.allows(size, len(listing.files)):
                raise RefcellError(f"{folder} is over {limit}.")
    return listing


def list_inner_zip(file: File, limit: Limit) -> Listing:
    """Lists the files in a student's own zip, as if they were in a folder named after it."""
    inner = _list_zip(_open_zip(io.BytesIO(file.read()), "it"), "it", limit)
    folder = (*file.parts[:-1], file.parts[-1][: -len(".zip")])
    return Listing(
        [
            replace(each.renamed(*folder, *each.parts), origin=f"{file.origin}/{each.origin}")
            for each in inner.files
        ],
        [replace(each, file=f"{file.origin}/{each.file}") for each in inner.refused],
    )


def _open_zip(source: Path | io.BytesIO, name: str) -> ZipFile:
    try:
        return ZipFile(source)
    except _DAMAGE as error:
        raise RefcellError(f"{name} is not a zip file, or was cut short ({error}).") from None


def _list_zip(archive: ZipFile, name: str, limit: Limit) -> Listing:
    listing = Listing()
    for member in archive.infolist():
        parts = _parts(member.filename)
        if member.filename.endswith(("/", "\\")) or not parts:
            continue
        if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", member.filename):
            listing.refused.append(Unplaced(member.filename, "its path leads out of the archive"))
        elif any(map(_CLUTTER.fullmatch, parts)):
            continue
        elif stat.S_ISLNK(member.external_attr >> 16):
            listing.refused.append(Unplaced(member.filename, "it is a link, not a file"))
        else:
            when = int("".join(f"{each:02}" for each in member.date_time))
            read = partial(_read_member, archive, member)
            listing.files.append(File(member.filename, parts, member.file_size, read, when))
    if not limit.allows(sum(file.size for file in listing.files), len(listing.files)):
        raise RefcellError(f"{name} is over {limit}.")
    return listing


def _parts(name: str) -> tuple[str, ...]:
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    return tuple(part for part in parts if part not in ("", "."))


def _on_disk(path: Path, origin: str, status: os.stat_result) -> File:
    return File(origin, _parts(origin), status.st_size, partial(_read, path, status))


def _read(path: Path, listed: os.stat_result) -> bytes:
    try:
        with path.open("rb") as file:
            if not os.path.samestat(listed, os.fstat(file.fileno())):  # now a link, perhaps
                raise RefcellError(f"{path.name} changed while it was being collected.")
            return file.read(listed.st_size)
    except OSError as error:
        raise RefcellError(f"{path.name} cannot be read: {error.strerror}.") from None


def _read_member(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise RefcellError(f"{member.filename} needs a password.")
    # Only with these two does zipfile stop at the size asked for, whatever the archive claims.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise RefcellError(f"{member.filename} is compressed in an unusual way: zip it again.")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)
    except _DAMAGE as error:
        raise RefcellError(f"{member.filename} is damaged ({error}).") from None
