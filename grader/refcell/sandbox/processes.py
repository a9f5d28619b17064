"""Keeps track of a kernel and every process that it starts, so that all can be ended together."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress

import psutil


class KernelProcesses:
    """Tracks a kernel's processes by process group, since one signal ends a whole group."""

    def __init__(self, kernel: int) -> None:
        self.kernel = kernel
        self._groups = {kernel}
        self._lock = threading.Lock()

    def owns(self, target: int) -> bool:
        """True if `kill(target, ...)` would signal only the kernel or processes that it started.

        Raises OSError if there is no such process or group.
        """
        if target > 0:
            return os.getpgid(target) in self._groups
        if target < -1:
            os.killpg(-target, 0)
        return target == 0 or (target < -1 and -target in self._groups)

    def admit_group(self, leader: int) -> bool:
        """Starts tracking the new process group that the process `leader` is about to create.

        Returns False if `leader` is not one of the kernel's processes, or if `end` was called.
        """
        with self._lock:
            if is_own := leader > 0 and self.owns(leader):
                self._groups.add(leader)
            return is_own

    def is_kernel_running(self) -> bool:
        try:
            return bool(psutil.Process(self.kernel).status() != psutil.STATUS_ZOMBIE)
        except psutil.Error:
            return False

    def members(self) -> list[psutil.Process]:
        """Lists the kernel and the processes that it started, even those whose parent has ended. On
        Windows, a process whose parent has ended cannot be found.
        """
        members = []
        if sys.platform == "win32":
            with suppress(psutil.Error):
                kernel = psutil.Process(self.kernel)
                members = [kernel, *kernel.children(recursive=True)]
            return members
        self._forget_ended_groups()
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(pid) in self._groups:
                    members.append(psutil.Process(pid))
        return members

    def _forget_ended_groups(self) -> None:
        """Drops each group id that is no longer in use, before an unrelated process is given it."""
        with self._lock:
            self._groups = {each for each in self._groups if _exists(each) or _exists(-each)}

    def end(self) -> None:
        """Kills all the processes, and returns once the kernel is gone."""
        if sys.platform == "win32":
            for process in self.members():
                with suppress(psutil.Error):
                    process.kill()
        else:
            with self._lock:
                groups, self._groups = self._groups, set()
            # A leader is killed first by its own id, since it may be just about to make its group.
            for target in [*groups, *(-group for group in groups)]:
                with suppress(OSError):
                    os.kill(target, signal.SIGKILL)
        while self.is_kernel_running():
            time.sleep(0.002)


def _exists(target: int) -> bool:
    try:
        os.kill(target, 0)
    except OSError:
        return False
    return True
