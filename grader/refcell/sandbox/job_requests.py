"""Sends a request to run a notebook's cells to another process, over a local socket."""

import os
import socket
from collections.abc import Generator
from pathlib import Path

from refcell.sandbox.job import JobFolder


def request(server: socket.socket, folder: JobFolder, channel: int, control: int) -> None:
    """Asks the process at the other end of `server` to run the job saved in `folder`.

    That process receives copies of the file descriptors `channel` and `control`.
    """
    socket.send_fds(server, [os.fsencode(folder.path)], [channel, control])


def requests(descriptor: int) -> Generator[tuple[JobFolder, int, int], None, None]:
    """Yields (folder, channel, control) for each job sent to this socket, until it is closed."""
    with socket.socket(fileno=descriptor) as server:
        while (received := socket.recv_fds(server, 4096, 2))[0]:
            path, (channel, control), _, _ = received
            yield JobFolder(Path(os.fsdecode(path))), channel, control
