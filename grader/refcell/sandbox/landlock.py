"""Uses Linux's Landlock to limit the files that a process can open.

The numbers and structures are those of the kernel's include/uapi/linux/landlock.h.
"""

import os
import struct
from pathlib import Path

from refcell.sandbox import libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the system calls
_ASK_FOR_VERSION = _RULE_PATH_BENEATH = 1

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 0, 1 << 1, 1 << 2, 1 << 3
_MAKE_DEVICES = 1 << 6 | 1 << 11
_TRUNCATE = 1 << 14
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE  # the rest apply only to folders


def abi_version() -> int:
    """Returns the version of Landlock that this system offers, or 0 if it offers none."""
    try:
        return libc.call("syscall", _CREATE_RULESET, 0, 0, _ASK_FOR_VERSION)
    except OSError:
        return 0


def restrict(readable: list[Path], writable: list[Path]) -> None:
    """Limits this process and its children to these files and folders, with their contents.

    What Landlock controls depends on its version. Version 1 has 13 kinds of access, and always
    denies moving a file between folders, which version 2 can allow. Before version 3 it cannot deny
    truncating a file, so `seccomp` does that.
    """
    governed = (1 << {1: 13, 2: 14}.get(abi_version(), 15)) - 1
    attributes = struct.pack("=Q", governed)
    ruleset = libc.call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    try:
        for path in readable:
            _allow(ruleset, path, _EXECUTE | _READ_FILE | _READ_DIR)
        for path in writable:
            _allow(ruleset, path, governed & ~_MAKE_DEVICES)
        libc.call("syscall", _RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _allow(ruleset: int, path: Path, rights: int) -> None:
    opened = os.open(path, os.O_PATH)
    try:
        rule = struct.pack("=Qi", rights if path.is_dir() else rights & _FILE_RIGHTS, opened)
        libc.call("syscall", _ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule, 0)
    finally:
        os.close(opened)
