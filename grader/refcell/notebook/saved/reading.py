"""Reads a submitted notebook, however damaged. It is untrusted, and is never changed."""

import json
import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from refcell.answers.evidence import is_blank
from refcell.errors import log
from refcell.files import MEGABYTE
from refcell.notebook.history import code_mark
from refcell.notebook.record import Record, former_ids_in, records_in
from refcell.notebook.template import QUESTION_SEAL, SEAL, seal
from refcell.wording.message import Message, message

# Jupyter attaches a pasted picture to its cell; Colab writes it into the text.
_PICTURE = re.compile(r"!\[[^\[\]]*\]\((?:attachment:[^()]*|(data:image/[^()]*))\)")
_WARNED = re.compile(r":\d+: ([A-Za-z]{1,60}Error): ")  # as Python prints a warning


class Unreadable(Exception):
    """Raised when there is no notebook to grade. `failures` say why."""

    def __init__(self, *failures: Message) -> None:
        self.failures = list(failures)


@dataclass(frozen=True)
class SavedCell:
    is_code: bool
    source: str
    names: tuple[str, ...] = ()  # its ids in nbgrader, Jupyter and Colab, where it has them
    sealed: bool = False  # its text is just as some release gave it
    ran: bool = False  # the saved notebook shows that the student ran it
    errors: tuple[str, ...] = ()  # the names of those in its saved output
    records: tuple[Record, ...] = ()
    images: tuple[str, ...] = ()  # pasted into a text cell, as data: addresses
    former_ids: tuple[str, ...] = ()  # as the set-up cell's output notes them
    given_as: str = field(default="", compare=False)  # the seals in its metadata
    tags: tuple[str, ...] = field(default=(), compare=False)
    outputs: tuple[Any, ...] = field(default=(), compare=False)  # just as they were saved

    def saved_messages(self) -> list[tuple[str, dict[str, Any]]]:
        """Returns the cell's saved outputs as kernel messages, such as ("error", content)."""
        messages = []
        for output in map(_table, self.outputs):
            data = {mime: _text(value) for mime, value in _table(output.get("data")).items()}
            content = output | {"text": _text(output.get("text")), "data": data}
            messages.append((_text(output.get("output_type")), content))
        return messages

    @property
    def ids(self) -> list[str]:
        """Lists every student id under which the cell's outputs show an answer was checked."""
        checked = (each.student for each in self.records if not is_blank(each.evidence))
        return [*self.former_ids, *checked]


def looks_like_notebook(path: Path) -> bool:
    """True if the file's extension or its first bytes are those of a notebook."""
    if path.suffix.lower() == ".ipynb":
        return True
    try:
        with path.open("rb") as file:
            start = file.read(20_000)
    except OSError:
        log.info("%s cannot be read.", path, exc_info=True)
        return False
    return b'"cells"' in start and start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")


def read_notebook(
    path: Path, name: str, most_mb: float = math.inf, most_cells: float = math.inf
) -> list[SavedCell]:
    """Returns a notebook's cells. Raises Unreadable, with a message that calls the file `name`."""
    if path.stat().st_size > most_mb * MEGABYTE:
        raise Unreadable(message("failure.too-large", file=name, limit=most_mb))
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Unreadable(message("failure.cannot-open", file=name, detail=error.strerror)) from None
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Unreadable(_why_not_json(name, content, error)) from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise Unreadable(message("failure.not-format-4", file=name))
    if len(cells) > most_cells:
        raise Unreadable(message("failure.too-many-cells", file=name, limit=most_cells))
    return cells_in(notebook)


def cells_in(notebook: dict[str, Any]) -> list[SavedCell]:
    read = [_cell(cell) for cell in notebook["cells"] if isinstance(cell, dict)]
    # A cell can lose its execution count, but the records still say that it was run.
    ran = {mark for cell in read for record in cell.records for mark in record.ran.split()}
    return [
        replace(cell, ran=True) if ran and not cell.ran and code_mark(cell.source) in ran else cell
        for cell in read
    ]


def errors_in_warning(output: dict[str, Any]) -> list[str]:
    """Returns the names of errors that an output prints as warnings, as pandas does with some."""
    return _WARNED.findall(_text(output.get("text"))) if output.get("name") == "stderr" else []


def encodable(text: str) -> str:
    """Replaces with "?" any character that UTF-8 cannot encode.

    These are lone surrogates (halves of a UTF-16 pair), which JSON and file names can hold.
    """
    return text.encode(errors="replace").decode()


def _why_not_json(name: str, content: bytes, error: Exception) -> Message:
    if not content.strip():
        return message("failure.empty", file=name)
    if b"\n<<<<<<< " in b"\n" + content:
        return message("failure.merge-conflict", file=name)
    if isinstance(error, UnicodeDecodeError):
        return message("failure.not-utf-8", file=name)
    if isinstance(error, json.JSONDecodeError) and error.doc.lstrip().startswith("{"):
        return message("failure.damaged", file=name, detail=error.lineno)
    return message("failure.not-a-notebook", file=name)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    text = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return encodable(text).replace("\r\n", "\n")


def _cell(cell: dict[str, Any]) -> SavedCell:
    outputs = cell["outputs"] if isinstance(cell.get("outputs"), list) else []
    errors = [_text(each["ename"]) for each in map(_table, outputs) if "ename" in each]
    errors += [name for each in map(_table, outputs) for name in errors_in_warning(each)]
    metadata, source = _table(cell.get("metadata")), _text(cell.get("source"))
    names = _table(metadata.get("nbgrader")).get("grade_id"), cell.get("id"), metadata.get("id")
    attachments = map(_table, _table(cell.get("attachments")).values())
    images = [
        f"data:{mime};base64,{''.join(_text(data).split())}"
        for bundle in attachments
        for mime, data in bundle.items()
    ]
    seals = _text(metadata.get(SEAL)) + _text(metadata.get(QUESTION_SEAL))
    is_code = cell.get("cell_type") == "code"
    if not is_code:
        images += filter(None, _PICTURE.findall(source))
        source = _PICTURE.sub("(picture below)", source)
    return SavedCell(
        is_code=is_code,
        source=source,
        sealed=metadata.get(SEAL) == seal(source),
        given_as=seals and f"sealed:{seals}",
        names=tuple(name for name in names if isinstance(name, str)),
        ran=bool(cell.get("execution_count") or outputs),
        errors=tuple(errors),
        records=tuple(records_in(outputs)),
        images=tuple(images),
        tags=tuple(map(str, tags)) if isinstance(tags := metadata.get("tags"), list) else (),
        outputs=tuple(outputs),
        former_ids=tuple(former_ids_in(outputs)),
    )
