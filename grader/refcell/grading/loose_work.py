"""Gathers a student's other cells and files, in case a written answer is in one of them.

Nothing here tries to tell an answer from a remark. The marker gets all of it.
"""

import mimetypes
import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from refcell.files import MEGABYTE, digest
from refcell.grading import sanitise
from refcell.grading.run import LoosePiece
from refcell.notebook.saved.findings import KernelMessages
from refcell.notebook.saved.reading import SavedCell, encodable
from refcell.notebook.saved.repair import Placed, Repaired
from refcell.notebook.template import Role

MOST_SHOWN = 10 * MEGABYTE  # the limit on pictures and text shown from one submission's files
_TYPES = mimetypes.MimeTypes()  # Python's own table, so that it is the same on every system
_TYPES.add_type("image/webp", ".webp")
_TYPES.add_type("text/markdown", ".md")
_LINKED = re.compile(
    r"""!\[[^\[\]]*\]\(<?([^<>\n]{1,300}?)>?(?: "[^"\n]*")?\)(?!\S{,99}\.\w{,9}\))"""
)
_TAGGED = re.compile(r"""<img\b[^<>]{,300}?\bsrc=["']([^"'\n]{1,300})["'][^<>]{,300}>""")
# Matches a comment or a string in code.
_WORDS = re.compile(r"""#.*|(?s:\"{3}.*?\"{3}|'{3}.*?'{3})|"[^"\n]*"|'[^'\n]*'""")
_ID_ALONE = re.compile(r"\s*student_id\s*=[^#\n]*")


class OtherFiles:
    """Holds the files that a student handed in with a notebook, apart from the hand-out's own."""

    def __init__(self, paths: list[Path]) -> None:
        self.paths = paths
        self._contents: dict[Path, bytes] = {}  # only the files that there is room to show
        room = MOST_SHOWN
        for path in paths:
            if _type_of(path).startswith(("image/", "text/")) and path.stat().st_size <= room:
                self._contents[path] = _read(path)
                room -= len(self._contents[path])

    @staticmethod
    def is_picture(path: Path) -> bool:
        return _type_of(path).startswith("image/")

    def with_pictures(self, cell: SavedCell) -> SavedCell:
        """Returns the cell with each link to a submitted picture replaced by the picture itself."""
        pictures = {path.name.casefold(): path for path in self.paths}
        images = list(cell.images)

        def embed(link: re.Match[str]) -> str:
            path = pictures.pop(PureWindowsPath(unquote(link[1])).name.casefold(), None)
            if not path or not sanitise.image_html(address := self._address(path)):
                return link[0]
            images.append(address)
            return "(picture below)"

        if cell.is_code or not pictures:
            return cell
        source = _TAGGED.sub(embed, _LINKED.sub(embed, cell.source))
        return replace(cell, source=source, images=tuple(images))

    def pieces(self) -> Iterator[LoosePiece]:
        for path in self.paths:
            html = sanitise.image_html(self._address(path))
            if path in self._contents and _type_of(path) in ("text/plain", "text/markdown"):
                text = self._contents[path].decode("utf-8-sig", errors="replace")
                html = sanitise.plain_html(text[: sanitise.LONGEST_STYLED])
            yield LoosePiece(kind="file", name=encodable(path.name), html=html)

    def digests(self, named_in: str | None = None) -> list[str]:
        """Returns a hash of each file, or only of those named in the text `named_in`."""
        paths = (path for path in self.paths if named_in is None or path.name in named_in)
        return [digest([_read(path)]) for path in paths]

    def _address(self, path: Path) -> str:
        return f"data:{_type_of(path)};base64,{b64encode(self._contents.get(path, b'')).decode()}"


def _type_of(path: Path) -> str:
    return _TYPES.guess_type(f"file{path.suffix}")[0] or ""


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_SHOWN)
    except OSError:  # it is still listed by name
        return b""


def typed_anywhere(repaired: Repaired) -> list[str]:
    """Lists the text and pictures of every cell that the student added or edited. A cell that holds
    only their student id is left out.
    """
    cells = [each.cell for each in repaired.cells if not each.untouched and not _is_id_alone(each)]
    return [piece for cell in cells for piece in (cell.source, *cell.images)]


def _is_id_alone(placed: Placed) -> bool:
    if not placed.template or placed.role is not Role.ID:
        return False
    given_comment = "".join(placed.template.source.partition("#")[1:])
    return bool(_ID_ALONE.fullmatch(placed.cell.source.replace(given_comment, "").rstrip()))


def loose_pieces(
    repaired: Repaired, messages: list[KernelMessages], shown: list[str]
) -> Iterator[LoosePiece]:
    """Yields the places where a misplaced written answer might be: the student's text cells,
    comments, strings and printed output.

    `shown` holds each cell's HTML.
    """
    for placed, sent, html in zip(repaired.cells, messages, shown, strict=False):
        if placed.untouched or placed.role is Role.WRITTEN or _is_id_alone(placed):
            continue
        part = placed.section
        if not placed.cell.is_code:
            yield LoosePiece(kind="text", part=part, html=html)
            continue
        found = _WORDS.findall(placed.cell.source[: sanitise.LONGEST_STYLED])
        if words := [each for each in found if each.startswith("#") or " " in each]:
            yield LoosePiece(kind="comments", part=part, html=sanitise.plain_html("\n".join(words)))
        streams = (content for kind, content in sent if kind == "stream")
        printed = "".join(sanitise.output_html("stream", each, False) for each in streams)
        if printed:
            yield LoosePiece(kind="printed", part=part, html=encodable(printed))
