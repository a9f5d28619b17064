"""Decides which of the files beside an assignment's notebooks would give its solutions away.

A copy of a notebook is recognised by the lines that it shares with the notebook, whatever its name
and format. Nothing here imports a large library.
"""

import json
import re
import string
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path, PurePosixPath

from refcell.ordinary.file_texts import texts_in

Delimiters = Sequence[tuple[str, str]]  # the words that begin and end each sort of hidden region
USUAL_DELIMITERS = [
    (f"BEGIN {region}", f"END {region}") for region in ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
]
_NOT_ALPHANUMERIC = bytes(set(range(256)) - set((string.ascii_letters + string.digits).encode()))
_SPACES = string.whitespace.encode()
_SHORTEST_LINE, _MOST_LINES = 10, 40
_SOLUTION_FLAG = re.compile(rb"""solution\\?["']?:true""")  # nbgrader's, in a cell's metadata
_EXPORT_SIGNS = (b"#In[", b"jupytext", b'"nbformat"', b"jp-InputArea", b"input_area")
_DOCUMENT = r"\.(slides\.)?(html?|md|rmd|qmd|myst|rst|tex|adoc|asciidoc|py|r|jl)"
_UNREADABLE = r"\.(pdf|docx?|odt|epub|7z|rar)|.*(~|#|\.bak|\.orig|\.old|\.save|\.sw[a-p])"


class Withheld(Enum):
    """Lists the reasons not to send a file to students, most serious first.

    Each value is the phrase that the instructor is shown.
    """

    SOLVED_COPY = "as copies of a notebook with its solutions"
    MARKED = "for their solution or hidden-test markers"
    LIKELY_COPY = "as likely copies of a notebook (if one is not, name it under `include`)"
    LIKELY_SOLUTIONS = "as likely to hold solutions (if one does not, name it under `include`)"

    @property
    def is_copy(self) -> bool:
        """True if the file is withheld because it seems to be a copy of an instructor's notebook.
        Such a file is also kept out of the folder in which students' code is graded.
        """
        return self in (Withheld.SOLVED_COPY, Withheld.LIKELY_COPY)

    @property
    def is_certain(self) -> bool:
        return self in (Withheld.SOLVED_COPY, Withheld.MARKED)


@dataclass
class _Source:
    """Holds the lines of an instructor's notebook, split by whether students may see them.

    Only the letters and digits of each line are kept.
    """

    stem: str
    code: str = ""
    shown: set[bytes] = field(default_factory=set)  # the lines that students are given
    hidden: set[bytes] = field(default_factory=set)  # the lines of its solutions and hidden tests


def withheld_files(
    folder: Path, files: Mapping[str, Path], delimiters: Delimiters = ()
) -> dict[str, Withheld]:
    """Maps the name of each of `files` that could give solutions away to the reason why.

    `folder` holds the instructor's notebooks. `delimiters` are any markers that the course uses
    besides nbgrader's usual ones, such as BEGIN SOLUTION and END SOLUTION.
    """
    delimiters = [*USUAL_DELIMITERS, *delimiters]
    sources = {it.name: _read_source(it, delimiters) for it in folder.glob("[!.]*.ipynb")}
    markers = [begin.encode().translate(None, _SPACES) for begin, _ in delimiters if begin.strip()]
    withheld = {}
    for name, path in files.items():
        others = [source for own, source in sources.items() if own != name]
        with path.open("rb") as file:
            found = {it for text in texts_in(name, file) for it in _reasons(*text, others, markers)}
        if found:
            withheld[name] = next(reason for reason in Withheld if reason in found)
    return withheld


def _reasons(
    name: str, text: bytes, sources: list[_Source], markers: list[bytes]
) -> Iterator[Withheld]:
    """Yields every reason to withhold one file, which may be inside an archive."""
    file = PurePosixPath(name.lower())
    letters, unspaced = text.translate(None, _NOT_ALPHANUMERIC), text.translate(None, _SPACES)
    is_marked = any(marker in unspaced for marker in markers)
    is_export = any(sign in unspaced for sign in _EXPORT_SIGNS)
    is_used = any(_is_used(file, source.code) for source in sources)
    if is_marked:
        yield Withheld.MARKED
    if b"grade_id" in text and _SOLUTION_FLAG.search(unspaced):
        yield Withheld.SOLVED_COPY
    for source in sources:
        has_solutions = _has_half(letters, source.hidden)
        is_whole = len(source.shown) > 2 and _has_half(letters, source.shown)
        stem = rf"[.#~$]*{re.escape(source.stem.lower())}"
        is_named = not is_used and re.fullmatch(stem + _DOCUMENT, file.name)
        is_notebook = is_export and (file.suffix == ".ipynb" or not is_used)
        if (is_marked or has_solutions) and (is_whole or is_named or is_notebook):
            yield Withheld.SOLVED_COPY
        elif (
            is_whole and not is_used or re.fullmatch(rf"{stem}(\.ipynb.+|{_UNREADABLE})", file.name)
        ):
            yield Withheld.LIKELY_COPY
        elif re.search(rf"(^|/){stem}_files/({stem}|output)_\d+_\d+\.", str(file)):
            yield Withheld.LIKELY_COPY  # a figure from an export
        elif has_solutions or is_named:
            yield Withheld.LIKELY_SOLUTIONS


def _is_used(file: PurePosixPath, code: str) -> bool:
    """Returns True if the code imports the file, or names it."""
    imported = rf"^\s*(from|import|%run)\s.*\b{re.escape(file.stem)}\b"
    is_module = file.suffix == ".py" and re.search(imported, code, re.MULTILINE)
    return bool(is_module) or file.name in code


def _has_half(letters: bytes, lines: set[bytes]) -> bool:
    """True if at least half of `lines` occur in the text `letters`. A large set is sampled."""
    sample = sorted(lines)[:: 1 + len(lines) // _MOST_LINES]
    return bool(sample) and 2 * sum(line in letters for line in sample) >= len(sample)


def _read_source(path: Path, delimiters: Delimiters) -> _Source:
    source = _Source(path.stem)
    with suppress(OSError, ValueError, LookupError, TypeError):  # nbgrader reports a damaged one
        for cell in json.loads(path.read_bytes())["cells"]:
            text, end = "".join(cell["source"]), ""
            source.code += f"{text.lower()}\n" if cell["cell_type"] == "code" else ""
            has_region = any(begin in text for begin, _ in delimiters)
            is_answer = cell["metadata"].get("nbgrader", {}).get("solution") and not has_region
            for line in text.splitlines():
                letters = line.encode(errors="ignore").translate(None, _NOT_ALPHANUMERIC)
                if end and end in line:
                    end = ""
                elif closing := next((it for begin, it in delimiters if begin in line), ""):
                    end = closing
                elif len(letters) >= _SHORTEST_LINE and not re.match(r"\s*(import|from) ", line):
                    (source.hidden if end or is_answer else source.shown).add(letters)
    source.hidden -= source.shown
    return source
