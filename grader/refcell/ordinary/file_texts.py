"""Gets the text out of a file of any common format, well enough to search it for known lines."""

import bz2
import gzip
import html
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from refcell.files import MEGABYTE

_MOST_BYTES = 32 * MEGABYTE  # only this much of each file is read
_DEEPEST = 4  # archives within archives
_COMPRESSED = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_IS_MARKUP = re.compile(rb"</(span|div|pre|p|body|w:t|text:p)>")


def texts_in(name: str, file: IO[bytes], depth: int = 0) -> Iterator[tuple[str, bytes]]:
    """Yields the file's name and text, and then those of every file that is packed in it."""
    content = file.read(_MOST_BYTES)
    yield name, _plain_text(content)
    if depth < _DEEPEST:
        # A zip raises RuntimeError for a password or an unknown method of compression.
        with suppress(*_DAMAGED, RuntimeError):
            for inner_name, inner in _packed_in(name, content, file if depth == 0 else None):
                yield from texts_in(inner_name, inner, depth + 1)


def _packed_in(name: str, start: bytes, whole: IO[bytes] | None) -> Iterator[tuple[str, IO[bytes]]]:
    """Yields the name of each file in an archive, and that file opened for reading.

    `start` is the archive's first bytes. If the open archive is given as `whole`, all of it is
    read, however large it is.
    """
    file = whole or io.BytesIO(start)
    file.seek(0)
    if start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(file) as zipped:
            for member in zipped.infolist():
                yield member.filename, zipped.open(member)
        return
    with suppress(tarfile.ReadError), tarfile.open(fileobj=file) as tarred:
        for entry in tarred:
            if entry.isfile() and (inner := tarred.extractfile(entry)):
                yield entry.name, inner
        return
    file.seek(0)
    for sign, unpack in _COMPRESSED.items():
        if start.startswith(sign):
            yield name.rpartition(".")[0], unpack(file)  # type: ignore[operator]


def _plain_text(content: bytes) -> bytes:
    if content.startswith(b"%PDF"):
        return _pdf_text(content)
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16", "ignore").encode()
    if _IS_MARKUP.search(content) and not content.lstrip().startswith(b"{"):
        # The markup is kept too, since code in a script may have < and > in it.
        bare = re.sub(rb"<[^<>]*>", b"", content).decode(errors="ignore")
        return html.unescape(bare).encode(errors="ignore") + b"\n" + content
    return content


def _pdf_text(content: bytes) -> bytes:
    """Extracts a PDF's text roughly, well enough to search it.

    Each font numbers its characters differently, so the whole text is decoded once for each font
    and the results are joined. Every line comes out right in one of them.
    """
    streams = []
    for stream in re.findall(rb"stream\r?\n(.*?)endstream", content, re.DOTALL):
        try:
            streams.append(zlib.decompressobj().decompress(stream, _MOST_BYTES))
        except zlib.error:
            streams.append(stream)
    drawn = b"".join(
        it for it in streams if re.search(rb"\bBT\b.*\bT[Jj]\b", it[:99999], re.DOTALL)
    )
    glyphs = re.findall(rb"[0-9A-Fa-f]{4}", b" ".join(re.findall(rb"<([0-9A-Fa-f]+)>", drawn)))
    codes = [int(glyph, 16) for glyph in glyphs]
    tables = [_font_table(stream) for stream in streams if b"beginbf" in stream]
    any_font = {code: letter for table in tables for code, letter in table.items()}
    readings = (bytes(table.get(it) or any_font.get(it, 32) for it in codes) for table in tables)
    literal = b"".join(re.findall(rb"\(((?:\\.|[^\\()])*)\)", drawn))
    return b"\n".join([literal.replace(b"\0", b""), *readings, content])


def _font_table(cmap: bytes) -> dict[int, int]:
    """Returns the ASCII character for each of a font's glyph numbers."""
    table: dict[int, int] = {}
    number = rb"<([0-9A-Fa-f]{1,4})>\s*"
    for kind, rows in re.findall(rb"beginbf(char|range)(.*?)endbf", cmap, re.DOTALL):
        for row in re.findall(number * (3 if kind == b"range" else 2), rows):
            first, last, letter = (int(each, 16) for each in (row[0], row[-2], row[-1]))
            table |= {first + at: letter + at for at in range(min(last - first + 1, 128 - letter))}
    return table
