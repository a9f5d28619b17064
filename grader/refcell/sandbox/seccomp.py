"""Linux's seccomp, which refuses the system calls that would reach past Landlock.

`_rules` is the policy. The rest writes it as the small BPF program that seccomp(2) describes.
"""

import ctypes
import errno
import os
import platform
import struct
from typing import NamedTuple

from refcell.sandbox import libc
from refcell.sandbox.system_calls import PROCESSORS, numbers_on

# What the filter answers. A call that is answered with an error number is not carried out.
_ALLOW, _KILL, _ERROR = 0x7FFF0000, 0x80000000, 0x00050000
_REFUSE, _NO_SUCH_CALL, _PRETEND = _ERROR | errno.EPERM, _ERROR | errno.ENOSYS, _ERROR | 0

# These reach the network, local services or other processes, or leave the process group that the
# supervisor ends.
_REFUSED = [
    *("socket", "connect", "bind", "sendmsg", "sendmmsg", "io_uring_setup"),
    *("setsid", "setpgid", "unshare", "setns"),
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_open", "pidfd_send_signal"),
    *("tkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo", "setpriority", "ioprio_set"),
    *("sched_setscheduler", "sched_setattr", "sched_setparam", "keyctl", "add_key"),
    *("request_key", "shmget", "shmat", "semget", "msgget", "mq_open", "memfd_create"),
    "inotify_add_watch",
]
# Landlock lets these change any file's metadata. They do nothing and report success, since
# honest calls such as shutil.copy make them too.
_IGNORED = [
    *("chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat"),
    *("utime", "utimes", "futimesat", "utimensat", "setxattr", "lsetxattr", "fsetxattr"),
    *("removexattr", "lremovexattr", "fremovexattr"),
]
# Later calls include new ways to change metadata. All are reported absent, as on an older Linux.
_NEWEST_CALL = "cachestat"
_SET_OWNER = {"fcntl": [8, 15], "ioctl": [0x8901, 0x8902]}  # these aim SIGIO at another process
_ACCESS_MODE = 3  # the bits of `open`'s flags that choose among reading, writing and both


class _Condition(NamedTuple):
    """Holds if `argument & mask` is `value`; or, with `equal` false, if it is not."""

    argument: int
    value: int
    equal: bool = True
    mask: int = 0xFFFFFFFF
    upper_half: bool = False  # BPF reads 32 bits at a time, which is all of a C int


class _Rule(NamedTuple):
    call: str
    answer: int
    only_if: _Condition | None = None


def _rules() -> list[_Rule]:
    rules = [_Rule(call, _REFUSE) for call in _REFUSED]
    rules += [_Rule(call, _PRETEND) for call in _IGNORED]
    # A process may signal and adjust itself, and no other.
    for call in ("kill", "tgkill"):
        rules.append(_Rule(call, _REFUSE, _Condition(0, os.getpid(), equal=False)))
    for call in ("prlimit64", "sched_setaffinity"):
        rules.append(_Rule(call, _REFUSE, _Condition(0, 0, equal=False)))
    for call, commands in _SET_OWNER.items():
        rules += [_Rule(call, _REFUSE, _Condition(1, command)) for command in commands]
    # asyncio sends within a socket pair. Sending to an address is refused.
    for half in (False, True):
        rules.append(_Rule("sendto", _REFUSE, _Condition(4, 0, equal=False, upper_half=half)))
    # Before Linux 6.2, Landlock does not govern truncation. So the only way left to truncate a file
    # is to open it for writing, which Landlock does govern. Access mode 3 opens a file for neither
    # reading nor writing, and `openat2` keeps its flags where a filter cannot see them.
    rules += [_Rule("truncate", _REFUSE), _Rule("openat2", _NO_SUCH_CALL)]
    for call, flags in [("open", 1), ("openat", 2)]:
        unwritable = _Condition(flags, os.O_RDONLY | os.O_TRUNC, mask=_ACCESS_MODE | os.O_TRUNC)
        rules.append(_Rule(call, _REFUSE, unwritable))
        rules.append(_Rule(call, _REFUSE, _Condition(flags, 3, mask=_ACCESS_MODE)))
    return rules


def restrict() -> None:
    """Applies the rules to this process and its children, for good."""
    set_seccomp, filter_mode, instruction_bytes = 22, 2, 8
    program = _program(platform.machine())
    held = ctypes.create_string_buffer(program)
    description = struct.pack("HP", len(program) // instruction_bytes, ctypes.addressof(held))
    libc.call("prctl", set_seccomp, filter_mode, description, 0, 0)


_LOAD, _AND, _IF_EQUAL, _IF_GREATER, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06  # BPF's operations
_CALL_AT, _PROCESSOR_AT, _ARGUMENTS_AT = 0, 4, 16  # offsets in `struct seccomp_data`


def _program(processor: str) -> bytes:
    """A filter that gives the answer of the first rule that fits a call, or else allows it."""
    numbers = numbers_on(processor)
    steps = [
        _step(_LOAD, _PROCESSOR_AT),  # 32-bit calls have other numbers, and would slip through
        _step(_IF_EQUAL, PROCESSORS[processor], skip_if_true=1),
        _step(_RETURN, _KILL),
        _step(_LOAD, _CALL_AT),
        _step(_IF_GREATER, numbers[_NEWEST_CALL] or 0, skip_if_false=1),
        _step(_RETURN, _NO_SUCH_CALL),
    ]
    for call, answer, only_if in _rules():
        if (number := numbers[call]) is not None:
            body = [*(_skip_next_unless(only_if) if only_if else []), _step(_RETURN, answer)]
            steps += [_step(_LOAD, _CALL_AT), _step(_IF_EQUAL, number, 0, len(body)), *body]
    return b"".join([*steps, _step(_RETURN, _ALLOW)])


def _skip_next_unless(condition: _Condition) -> list[bytes]:
    return [
        _step(_LOAD, _ARGUMENTS_AT + 8 * condition.argument + 4 * condition.upper_half),
        _step(_AND, condition.mask),
        _step(_IF_EQUAL, condition.value, not condition.equal, condition.equal),
    ]


def _step(operation: int, operand: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_true, skip_if_false, operand)
