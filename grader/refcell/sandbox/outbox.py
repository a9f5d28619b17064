"""Collects all that a kernel's cells show or print, and sends it to the grader within limits."""

import io
import os
from pathlib import Path
from typing import IO, Any

from jupyter_client.session import Session

from refcell.notebook.record import RECORD_KEY
from refcell.sandbox.job import encode, send

CELL_TEXT_LIMIT = 50_000


class Outbox(Session):
    """Forwards the cells' output to the grader, and drops whatever is over the output limits."""

    channel: IO[bytes] | None = None
    bytes_left = 0.0  # of the notebook's output
    text_left = 0  # of this cell's printing; -1 once the grader has been told of a cut
    has_sent_error = False  # for this cell
    kernel_pid = 0

    def __init__(self) -> None:
        super().__init__()
        self.streams = Stream("stdout", 1, self), Stream("stderr", 2, self)

    def begin(self, most_bytes: float, folder: Path) -> None:
        """Starts capturing output, with a limit of `most_bytes` for the whole notebook.

        File descriptors 1 and 2 go to files in `folder`, to catch what child processes print.
        """
        self.bytes_left, self.kernel_pid = most_bytes, os.getpid()
        self.nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(self.nowhere, 0)
        for stream in self.streams:
            file = os.open(folder / f".{stream.name}", os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
            os.dup2(file, stream.descriptor)
            stream.captured = file

    def begin_cell(self, number: int) -> None:
        self.text_left, self.has_sent_error = CELL_TEXT_LIMIT, False
        self.post("cell", number)

    def post(self, kind: str, content: object = None) -> None:
        """Sends a message to the grader, without counting it against the output limits.

        It does nothing during the warm-up before a job, or in a process that a cell has forked.
        """
        if self.channel and self.kernel_pid in (0, os.getpid()):
            send(self.channel, kind, content)

    def flush(self) -> None:
        for stream in self.streams:
            stream.flush()

    def send(self, stream: Any, msg_or_type: Any, content: Any = None, *_: Any, **__: Any) -> None:
        """Forwards one of IPython's outputs, such as a plot or an error, to the grader. IPython
        calls this in place of Jupyter's `Session.send`.
        """
        kind = msg_or_type
        if isinstance(msg_or_type, dict):
            kind, content = msg_or_type["msg_type"], msg_or_type["content"]
        if record := content.get("metadata", {}).get(RECORD_KEY):
            self.post("record", record)
        elif kind == "error":
            self.has_sent_error = True
            self.post(kind, {"ename": content["ename"], "evalue": content["evalue"][:2000]})
        elif (size := len(encode(kind, content))) <= self.bytes_left:
            self.bytes_left -= size
            self.post(kind, content)
        else:
            self.cut()

    def cut(self) -> None:
        """Tells the grader, once for each cell, that output was dropped."""
        if self.text_left >= 0:
            self.text_left = -1
            self.post("cut")


class Stream(io.TextIOBase):
    """Captures standard output or error as ipykernel does, including child processes' output."""

    encoding = "UTF-8"

    def __init__(self, name: str, descriptor: int, outbox: Outbox) -> None:
        self.name, self.descriptor, self.outbox = name, descriptor, outbox
        self.captured: int | None = None  # the file that the descriptor leads to
        self.unsent: list[str] = []

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        """Returns a descriptor for /dev/null. As in Jupyter, writing to it shows nothing."""
        return super().fileno() if self.captured is None else self.outbox.nowhere

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text)}")
        if self._is_in_fork():
            os.write(self.descriptor, text.encode(errors="replace"))
        elif not self._keep(text):
            self.flush()
            self.outbox.cut()
        return len(text)

    def flush(self) -> None:
        if self._is_in_fork():
            return
        is_whole = self._keep(self._take_captured())
        if self.unsent:
            unsent, self.unsent = self.unsent, []
            self.outbox.send(None, "stream", {"name": self.name, "text": "".join(unsent)})
        if not is_whole:
            self.outbox.cut()

    def close(self) -> None:
        """Does nothing, so that the cells that follow can still print."""

    def _is_in_fork(self) -> bool:
        return self.captured is not None and os.getpid() != self.outbox.kernel_pid

    def _keep(self, text: str) -> bool:
        """Buffers as much text as the cell's output limit allows. Returns False if it cut some."""
        room = self.outbox.text_left
        if room > 0 and text:
            self.unsent.append(text[:room])
            self.outbox.text_left = max(0, room - len(text))
        return not 0 <= room < len(text)

    def _take_captured(self) -> str:
        if self.captured is None or not os.fstat(self.captured).st_size:
            return ""
        os.lseek(self.captured, 0, os.SEEK_SET)
        written = os.read(self.captured, 4 * CELL_TEXT_LIMIT + 1)
        os.ftruncate(self.captured, 0)
        return written.decode(errors="replace")
