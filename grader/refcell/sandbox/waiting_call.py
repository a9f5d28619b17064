"""Reads and answers a system call that seccomp has paused for the broker.

The requests and structures are those that seccomp_unotify(2) describes.
"""

import errno
import os
import platform
import select
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from refcell.sandbox import libc
from refcell.sandbox.system_calls import numbers_on

_RECEIVE, _SEND, _IS_WAITING, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103
_NOTIFICATION = struct.Struct("=QIIiIQ6Q")
_LONGEST_PATH = 4096
CURRENT_FOLDER = -100  # AT_FDCWD, which stands in place of a folder's descriptor


@dataclass(frozen=True)
class WaitingCall:
    """Holds one paused system call.

    The calling process can still change its memory, so never read an argument again after checking
    it.
    """

    listener: int
    id: int
    thread: int
    name: str  # empty for a call that system_calls.toml does not list
    arguments: tuple[int, ...]

    @property
    def process(self) -> int:
        status = Path(f"/proc/{self.thread}/status").read_bytes()
        return int(status.partition(b"\nTgid:")[2].split()[0])

    def memory(self, address: int, size: int) -> bytes:
        file = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            return os.pread(file, size, address)
        finally:
            os.close(file)

    def path(self, address: int) -> bytes:
        return self.memory(address, _LONGEST_PATH).partition(b"\0")[0]

    @contextmanager
    def file(self, folder: int, path: bytes, follow: bool = True) -> Iterator[Path]:
        """Resolves `path` as the calling process would, and yields a /proc/self/fd path to it.

        That path leads to the same file even if something is renamed. `folder` is the caller's
        descriptor for the folder that `path` is relative to. An empty `path` means `folder` itself.
        """
        own, folder = f"/proc/{self.thread}/".encode(), as_int(folder)
        if path.startswith(b"/proc/self/"):
            path = path.replace(b"self", b"%d" % self.process, 1)
        elif not path.startswith(b"/"):
            start = own + (b"cwd" if folder == CURRENT_FOLDER else b"fd/%d" % folder)
            path, follow = (start + b"/" + path, follow) if path else (start, True)
        held = os.open(path, os.O_PATH | (0 if follow else os.O_NOFOLLOW))
        try:
            yield Path(f"/proc/self/fd/{held}")
        finally:
            os.close(held)

    def socket(self, descriptor: int) -> socket.socket:
        """Returns a copy of one of the calling process's sockets.

        It uses raw system calls, since conda's Python has no `os.pidfd_open`.
        """
        numbers = numbers_on(platform.machine(), "conditional")
        process = libc.call("syscall", numbers["pidfd_open"], self.process, 0)
        try:
            # While the call is waiting, its id cannot have passed to another process.
            libc.call("ioctl", self.listener, _IS_WAITING, struct.pack("=Q", self.id))
            copy = libc.call("syscall", numbers["pidfd_getfd"], process, as_int(descriptor), 0)
        finally:
            os.close(process)
        try:
            return socket.socket(fileno=copy)
        except OSError:
            os.close(copy)
            raise

    def give(self, descriptor: int, flags: int) -> int:
        """Hands an open file over to the process whose system call is paused, and closes it here.
        Returns the file descriptor by which that process can use the file.
        """
        try:
            request = struct.pack("=QIIII", self.id, 0, descriptor, 0, flags & os.O_CLOEXEC)
            return libc.call("ioctl", self.listener, _ADD_DESCRIPTOR, request)
        finally:
            os.close(descriptor)

    def answer(self, result: int | None, error: int = 0) -> None:
        """Ends the pause, making the system call return `result` or fail with the errno `error`. If
        neither is given, Linux carries out the call as usual.
        """
        carry_out = result is None and not error
        reply = struct.pack("=QqiI", self.id, result or 0, -error, carry_out)
        with suppress(OSError):  # the caller has been killed or interrupted
            libc.call("ioctl", self.listener, _SEND, reply)


def as_int(argument: int) -> int:
    """Converts a system call's raw 64-bit argument to a signed 32-bit int, as Linux does."""
    return (argument + 2**31) % 2**32 - 2**31


def waiting_calls(listener: int) -> Iterator[WaitingCall]:
    """Yields each system call that seccomp pauses, until all the confined processes have ended."""
    import fcntl

    names = {number: name for name, number in numbers_on(platform.machine(), "conditional").items()}
    ready = select.poll()
    ready.register(listener, select.POLLIN)
    while ready.poll()[0][1] & select.POLLIN:
        try:
            received = fcntl.ioctl(listener, _RECEIVE, bytes(_NOTIFICATION.size))
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.EINTR):  # the call is no longer waiting
                continue
            raise
        id, thread, _, number, _, _, *arguments = _NOTIFICATION.unpack(received)
        yield WaitingCall(listener, id, thread, names.get(number, ""), tuple(arguments))
