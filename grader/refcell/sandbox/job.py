"""What the grader tells a kernel, and how the kernel and its supervisor answer."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Job:
    cells: list[str]
    limits: dict[str, Any]
    readable: list[str] | None  # the library folders; None runs unconfined

    def save(self, folder: Path) -> None:
        (folder / "job.json").write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> "Job":
        return cls(**json.loads((folder / "job.json").read_text()))


def scratch_of(folder: Path) -> Path:
    """The only place in a job's folder that the student's code can reach."""
    return folder / "scratch"


def encode(kind: str, content: Any = None) -> bytes:
    # The leading newline ends any line that a killed process left unfinished.
    return b"\n" + json.dumps([kind, content], default=repr).encode() + b"\n"


def send(channel: IO[bytes], line: bytes) -> None:
    channel.write(line)
    channel.flush()
