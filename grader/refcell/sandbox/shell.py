"""The shell that JupyterLab's kernel uses, with a pipe in place of its sockets and threads."""

import io
import re
import subprocess
import sys
from typing import IO, Any

from ipykernel.zmqshell import ZMQInteractiveShell
from jupyter_client.session import Session
from traitlets.config import Config

from refcell.notebook.record import RECORD_KEY
from refcell.sandbox import private_calls
from refcell.sandbox.job import encode, send

CELL_TEXT_LIMIT = 50_000
_OVERRIDDEN = ["init_user_ns", "system", "enable_gui", "enable_matplotlib", "ask_exit"]
_INSTALLS = re.compile(r"\b(pip3?|conda|mamba|micromamba|apt|uv)\b.{,200}\b(install|add)\b")


class Outbox(Session):
    """Takes the shell's messages, and drops the output that is over the limits."""

    channel: IO[bytes] | None = None
    bytes_left = 0.0  # of the notebook's output
    text_left = 0  # of this cell's printing; -1 once the grader has been told of a cut
    has_sent_error = False  # for this cell

    def post(self, kind: str, content: object = None) -> None:
        """Sends a message whatever the limits. There is no channel during the rehearsal."""
        if self.channel:
            send(self.channel, kind, content)

    def send(self, stream: Any, msg_or_type: Any, content: Any = None, *_: Any, **__: Any) -> None:
        """What the shell calls in place of writing to a socket."""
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
    """Standard output or error, sent as the kernel would send it."""

    encoding = "utf-8"

    def __init__(self, name: str, outbox: Outbox) -> None:
        self.name, self.outbox = name, outbox
        self.unsent: list[str] = []

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        room = self.outbox.text_left
        if room > 0 and text:
            self.unsent.append(text[:room])
            self.outbox.text_left = max(0, room - len(text))
        if 0 <= room < len(text):
            self.flush()
            self.outbox.cut()
        return len(text)

    def flush(self) -> None:
        if self.unsent:
            text, self.unsent = "".join(self.unsent), []
            self.outbox.send(None, "stream", {"name": self.name, "text": text})

    def close(self) -> None:
        """A student cannot close it for the cells that follow."""


class PipedZMQShell(ZMQInteractiveShell):
    """The name has ZMQ in it because that is how pandas tells that it is in a notebook."""

    outbox: Outbox

    @classmethod
    def start(cls) -> "PipedZMQShell":
        """Makes this process's one shell, which takes over standard output and error."""
        private_calls.require_shell_methods(_OVERRIDDEN)
        config = Config({"HistoryManager": {"enabled": False}})  # its thread would not fork
        shell = cls.instance(config=config, xmode="Minimal", colors="nocolor")
        shell.outbox = Outbox()
        private_calls.keep_database_in_memory(shell)
        private_calls.send_outputs_to(shell, shell.outbox)
        sys.stdout, sys.stderr = Stream("stdout", shell.outbox), Stream("stderr", shell.outbox)
        for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
            shell.register_magic_function(shell.skip_install, "line", installer)
        return shell

    def init_user_ns(self) -> None:
        """Without IPython's own `open`, which would bypass the one that redirects paths."""
        super().init_user_ns()
        self.user_ns.pop("open", None)

    def run_graded(self, number: int, source: str, every_error: bool = False) -> None:
        """Announces the cell, runs it, and sends what it printed.

        With `every_error`, one is sent even if the student's code has turned tracebacks off.
        """
        self.outbox.text_left, self.outbox.has_sent_error = CELL_TEXT_LIMIT, False
        self.outbox.post("cell", number)
        streams = sys.stdout, sys.stderr
        result = self.run_cell(source, store_history=True)
        for stream in streams:
            stream.flush()
        if every_error and not result.success and not self.outbox.has_sent_error:
            error = (
                result.error_in_exec
                if result.error_before_exec is None
                else result.error_before_exec
            )
            self.outbox.post("error", {"ename": type(error).__name__, "evalue": ""})

    def skip_install(self, line: str = "") -> None:
        """Stands in for `%pip install` and the like."""
        self.outbox.post("allowance", "install")

    def system(self, cmd: str) -> None:
        """`!command`, without the pseudo-terminal that confinement denies."""
        if _INSTALLS.search(cmd):
            return self.skip_install()
        command = self.var_expand(cmd, depth=1)
        with subprocess.Popen(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ) as process:
            sys.stdout.writelines(process.stdout or [])
        self.user_ns["_exit_code"] = process.returncode

    def enable_gui(self, gui: Any = None) -> None:
        """There is no screen."""

    def enable_matplotlib(self, gui: Any = None) -> Any:
        """`%matplotlib widget` and the like draw inline."""
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        """`exit()` does not cost the cells that follow."""
