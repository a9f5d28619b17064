"""Asks a waiting process for a fork of itself, over a local socket."""

import os
import signal
import socket
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn


def request_fork(server: socket.socket, folder: Path, channel: int, pipe: int) -> None:
    """Has the server fork for the job in `folder`. The fork gets copies of the two descriptors."""
    socket.send_fds(server, [os.fsencode(folder)], [channel, pipe])


def serve_forks(descriptor: int, work: Callable[[Path, int, int], object]) -> NoReturn:
    """Calls `work` in a new fork with each request's arguments, until the socket is closed."""
    requests = socket.socket(fileno=descriptor)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that a fork that ends leaves no zombie
    while True:
        folder, pipes, _, _ = socket.recv_fds(requests, 4096, 2)
        if not folder:
            os._exit(0)
        if os.fork() == 0:
            try:
                requests.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                work(Path(os.fsdecode(folder)), *pipes)
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(0)  # a fork must never go back to serving
        for pipe in pipes:
            os.close(pipe)
