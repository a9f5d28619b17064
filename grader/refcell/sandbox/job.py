"""What the grader tells a kernel, and how the kernel and its supervisor answer.

A job is a temporary folder that holds job.json and the scratch folder. The answers come on a pipe,
the channel, as JSON lines of `[kind, content]`. The kinds are Jupyter's own outputs, and these:

    cell       the cell of this number is starting
    record     the evidence for one answer
    allowance  something meant for the student's own computer was skipped or redirected
    cut        the rest of this cell's output was over the limit
    done       the last cell has finished
    ended      the kernel is gone; names the limit that it passed, or says why it could not start
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO


@dataclass(frozen=True)
class Job:
    """The cells to run, and the terms on which to run them."""

    cells: list[str]
    limits: dict[str, float]  # the fields of `Limits`, whose import would slow every process
    readable: list[str] | None  # the library folders; None runs unconfined
    like_jupyter: bool = False  # as for `execute`
    keep_in: str | None = None  # where to move the scratch folder once the kernel is gone

    def save(self, folder: Path) -> None:
        (folder / "job.json").write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> "Job":
        return cls(**json.loads((folder / "job.json").read_text()))


def scratch_of(folder: Path) -> Path:
    """The only place in a job's folder that the student's code can reach."""
    return folder / "scratch"


def encode(kind: str, content: object = None) -> bytes:
    """One message as it goes on the channel."""
    # The leading newline ends any line that a killed process left unfinished.
    return b"\n" + json.dumps([kind, content], default=repr).encode() + b"\n"


def send(channel: IO[bytes], kind: str, content: object = None) -> None:
    """Writes one message at once, so that it is not lost if the process is killed."""
    channel.write(encode(kind, content))
    channel.flush()
