"""Sends a request to run a notebook's cells to another process, over a local socket."""

import os
import socket
from collections.abc import Generator
from pathlib import Path

from refcell.sandbox.job import JobFolder


def request(server: socket.socket, folder: JobFolder, channel: int, control: int) -> None:
    """Asks the process at the other end of `server` to run the notebook cells saved in `folder`.

    That process receives copies of two file descriptors: `channel`, for sending the cells' output
    to the grader, and `control`, its link to the process that oversees the kernel.
    """
    socket.send_fds(server, [os.fsencode(folder.path)], [channel, control])


def requests(descriptor: int) -> Generator[tuple[JobFolder, int, int], None, None]:
    """Yields each request to run cells that arrives on this socket, until the socket is closed.

    A request is the folder in which the cells are saved, a file descriptor for their output, and
    another that links to the process that oversees the kernel.
    """
    with socket.socket(fileno=descriptor) as server:
        while (received := socket.recv_fds(server, 4096, 2))[0]:
            path, (channel, control), _, _ = received
            yield JobFolder(Path(os.fsdecode(path))), channel, control
