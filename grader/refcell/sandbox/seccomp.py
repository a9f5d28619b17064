"""Uses Linux's seccomp to limit the system calls that a process can make.

The calls under `[allowed]` in system_calls.toml always pass, and `_rules` lets others pass for
some arguments. Every other call waits for the broker, which carries it out or refuses it.
The rest of this file writes that policy as the small BPF program that seccomp(2) describes.
"""

import ctypes
import errno
import os
import platform
import socket
import struct
import sys
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from refcell.sandbox import landlock, libc
from refcell.sandbox.system_calls import PROCESSORS, numbers_on

# These are the filter's answers. _ERROR is combined with an error number.
_ALLOW, _ASK_BROKER, _KILL, _ERROR = 0x7FFF0000, 0x7FC00000, 0x80000000, 0x00050000
_REFUSE, _NO_SUCH_CALL = _ERROR | errno.EPERM, _ERROR | errno.ENOSYS

_NEWEST_CALL = "cachestat"  # later calls are reported absent, so that libraries use older ones
_ACCESS_MODE = 3  # the bits of `open`'s flags that choose among reading, writing and both
_NAMESPACES_AND_PARENT = 0x7E028000  # every CLONE_NEW* flag of `clone`, and CLONE_PARENT
# These copy a descriptor, set its flags, lock its file or size its pipe. Those that aim signals at
# another process, or take a lease on a file, are left out.
_FCNTL_COMMANDS = [*range(8), 36, 37, 38, 1030, 1031, 1032]
# These are FIONREAD, FIONBIO, FIONCLEX and FIOCLEX. Some others change a file that is only read.
_IOCTL_REQUESTS = [0x541B, 0x5421, 0x5450, 0x5451]
_CHANGING_ATTRIBUTES = [f"{on}{act}xattr" for on in ("", "l", "f") for act in ("set", "remove")]


class _Condition(NamedTuple):
    """Describes a check on one argument of a system call, whose position is `argument`. It passes
    if the argument's lower 32 bits, after a bitwise AND with `mask`, equal `value`.
    """

    argument: int
    value: int
    mask: int = 0xFFFFFFFF


class _Rule(NamedTuple):
    call: str
    answer: int
    conditions: tuple[_Condition, ...] = ()


def _rules(has_broker: bool) -> list[_Rule]:
    def allow(call: str, *conditions: _Condition) -> _Rule:
        return _Rule(call, _ALLOW, conditions)

    rules = [allow("clone", _Condition(0, 0, _NAMESPACES_AND_PARENT))]
    # These two keep their flags in memory, where a filter cannot see them.
    rules += [_Rule(call, _NO_SUCH_CALL) for call in ("clone3", "openat2")]
    # Programs try these in passing, and carry on without them.
    rules += [_Rule(call, _ERROR | errno.ENOTSUP) for call in _CHANGING_ATTRIBUTES]
    rules += [_Rule("socket", _ERROR | errno.EAFNOSUPPORT, (_Condition(0, socket.AF_INET6),))]
    rules += [allow("ioctl", _Condition(1, request)) for request in _IOCTL_REQUESTS]
    rules += [_Rule("ioctl", _ERROR | errno.ENOTTY)]
    rules += [allow("fcntl", _Condition(1, command)) for command in _FCNTL_COMMANDS]
    # A stream can send only to its peer, whereas a datagram can be sent to any address.
    local_stream = _Condition(0, socket.AF_UNIX), _Condition(1, socket.SOCK_STREAM, 0xF)
    rules += [allow(call, *local_stream) for call in ("socket", "socketpair")]
    # To these calls, 0 means the caller itself.
    rules += [allow(call, _Condition(0, 0)) for call in ("prlimit64", "sched_setaffinity")]
    rules += [allow("setpriority", _Condition(0, os.PRIO_PROCESS), _Condition(1, 0))]
    rules += [allow(call, _Condition(0, os.getpid())) for call in ("kill", "tgkill")]
    # Before its version 3, Landlock does not govern truncation. So a file can then be truncated
    # only by opening it for writing, which Landlock does govern. Access mode 3 opens a file for
    # neither reading nor writing.
    if landlock.abi_version() >= 3:
        rules.append(allow("truncate"))
    for call, flags in [("open", 1), ("openat", 2)]:
        rules.append(
            _Rule(call, _REFUSE, (_Condition(flags, os.O_TRUNC, _ACCESS_MODE | os.O_TRUNC),))
        )
        rules.append(_Rule(call, _REFUSE, (_Condition(flags, 3, _ACCESS_MODE),)))
    # Landlock governs these. The broker sees them to report what will be denied, and to provide
    # the kernel's own part of /proc and /dev/shm.
    if not has_broker:
        rules += map(allow, ["open", "openat", "mkdir", "mkdirat"])
        rules += map(allow, ["link", "linkat", "unlink", "unlinkat"])
    return rules


def restrict(ask_broker: bool) -> int | None:
    """Permanently limits the system calls that this process and its children can make.

    With `ask_broker`, Linux pauses each call that needs checking, and this returns the file
    descriptor from which the Broker reads the paused calls. Without it, those calls are refused and
    this returns None. They are also refused if refcell is itself inside a sandbox that pauses calls
    in this way, as can happen under WSL.
    """
    new_listener, no_interruption_once_received = 1 << 3, 1 << 5  # the second is from Linux 5.19
    if ask_broker:
        program = _program(has_broker=True)
        for flags in (new_listener | no_interruption_once_received, new_listener):
            with suppress(OSError):
                return _install(program, flags)
    _install(_program(has_broker=False), 0)
    return None


def _install(program: bytes, flags: int) -> int:
    set_mode_filter, instruction_bytes = 1, 8
    held = ctypes.create_string_buffer(program)
    description = struct.pack("HP", len(program) // instruction_bytes, ctypes.addressof(held))
    seccomp = numbers_on(platform.machine(), "conditional")["seccomp"]
    return libc.call("syscall", seccomp, set_mode_filter, flags, description)


_LOAD, _AND, _IF_EQUAL, _IF_GREATER, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06  # BPF's operations
_CALL_AT, _PROCESSOR_AT, _ARGUMENTS_AT = 0, 4, 16  # offsets in `struct seccomp_data`


def _program(has_broker: bool) -> bytes:
    """Compiles `_rules` into a BPF filter, in which the first rule that matches a call decides."""
    numbers, steps = numbers_on(platform.machine(), "conditional"), [_opening()]
    for call, answer, conditions in _rules(has_broker):
        if call not in numbers:
            continue
        body = [_step(_RETURN, answer)]
        for argument, value, mask in conditions:
            load = _step(_LOAD, _ARGUMENTS_AT + 8 * argument)
            body = [load, _step(_AND, mask), _step(_IF_EQUAL, value, 0, len(body)), *body]
        steps += [_step(_LOAD, _CALL_AT), _step(_IF_EQUAL, numbers[call], 0, len(body)), *body]
    return b"".join([*steps, _step(_RETURN, _ASK_BROKER if has_broker else _REFUSE)])


@cache
def _opening() -> bytes:
    """Returns the filter's first BPF instructions, which come before those for `_rules`.

    They kill a process that makes another architecture's system call, report calls newer than
    `_NEWEST_CALL` as unsupported, and pass the calls that are always allowed.
    """
    processor = platform.machine()
    allowed = list(numbers_on(processor, "allowed").values())
    return b"".join(
        [
            _step(_LOAD, _PROCESSOR_AT),  # 32-bit calls have other numbers, and would slip through
            _step(_IF_EQUAL, PROCESSORS[processor], skip_if_true=1),
            _step(_RETURN, _KILL),
            _step(_LOAD, _CALL_AT),
            _step(_IF_GREATER, numbers_on(processor, "conditional")[_NEWEST_CALL], 0, 1),
            _step(_RETURN, _NO_SUCH_CALL),
            *(_step(_IF_EQUAL, number, len(allowed) - at) for at, number in enumerate(allowed)),
            _step(_IF_EQUAL, 0, 1, 1),  # no number matched, so the next step is skipped
            _step(_RETURN, _ALLOW),
        ]
    )


def _step(operation: int, operand: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_true, skip_if_false, operand)


if sys.platform == "linux" and platform.machine() in PROCESSORS:
    _opening()  # worked out at import, so that each forked kernel need not
