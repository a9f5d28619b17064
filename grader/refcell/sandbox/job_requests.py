"""Passes a job to a waiting process, over a local socket."""

import os
import socket
from collections.abc import Generator
from pathlib import Path

from refcell.sandbox.job import JobFolder


def request(server: socket.socket, folder: JobFolder, channel: int, control: int) -> None:
    """Asks the server to run the job in `folder`. It gets copies of the two descriptors."""
    socket.send_fds(server, [os.fsencode(folder.path)], [channel, control])


def requests(descriptor: int) -> Generator[tuple[JobFolder, int, int], None, None]:
    """Yields the arguments of each request, until the other end is closed."""
    with socket.socket(fileno=descriptor) as server:
        while (received := socket.recv_fds(server, 4096, 2))[0]:
            path, (channel, control), _, _ = received
            yield JobFolder(Path(os.fsdecode(path))), channel, control
