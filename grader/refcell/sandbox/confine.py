"""Confinement by the operating system: Landlock and seccomp on Linux, Seatbelt on macOS."""

import ctypes
import errno
import os
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from refcell.errors import RefcellError

_SYSTEM_FOLDERS = [
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/System/Library"),
]
_SYSTEM_FILES = ["/dev/urandom", "/dev/zero", "/etc/ld.so.cache", "/etc/localtime"]

# Landlock guards the contents of files. These calls reach past it: to the network and local
# services, to other processes, or out of the process group that the supervisor ends.
_REFUSED = [
    *("socket", "connect", "bind", "io_uring_setup", "setsid", "setpgid", "unshare", "setns"),
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_open", "pidfd_send_signal"),
    *("tkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo", "setpriority", "ioprio_set"),
    *("sched_setscheduler", "sched_setattr", "sched_setparam", "keyctl", "add_key"),
    *("request_key", "shmget", "shmat", "semget", "msgget", "mq_open", "memfd_create"),
    *("truncate", "inotify_add_watch"),
]
# Landlock lets these change any file's metadata. They do nothing and report success, since
# honest calls such as shutil.copy make them too.
_IGNORED = [
    *("chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat"),
    *("utime", "utimes", "futimesat", "utimensat", "setxattr", "lsetxattr", "fsetxattr"),
    *("removexattr", "lremovexattr", "fremovexattr"),
]
# Calls too new for every libseccomp to name. Their numbers are the same on all architectures:
# fchmodat2, setxattrat, removexattrat and file_setattr.
_REFUSED_BY_NUMBER = [452, 463, 466, 469]
_OWNER_COMMANDS = {"fcntl": [8, 15], "ioctl": [0x8901, 0x8902]}  # aim SIGIO at another process


def why_unavailable() -> str | None:
    """Why this machine cannot confine a kernel, or None if it can."""
    if sys.platform not in ("linux", "darwin"):
        return "refcell has no way to confine code on this operating system (on Windows, use WSL)"
    try:
        import nono_py

        if sys.platform == "linux":
            import pyseccomp  # noqa: F401
    except (ImportError, RuntimeError) as error:
        return f"a library that confinement needs is missing ({error})"
    if not nono_py.is_supported():
        return "this system has no Landlock, which comes with Linux 5.13 and later"
    return None


def readable_folders(private: Iterable[Path]) -> list[str]:
    """The folders that hold Python, its libraries and the system's, and nothing private."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    needed = [prefix / name for prefix in prefixes for name in ("bin", "lib", "pyvenv.cfg")]
    for package in ("refcell", "numpy", "pandas", "matplotlib", "statsmodels", "IPython"):
        needed.append(_library_folder(package))
    folders = {path.resolve() for path in [*needed, *map(Path, _SYSTEM_FOLDERS)] if path.exists()}
    for secret in private:
        for folder in folders:
            if secret.resolve().is_relative_to(folder):
                raise RefcellError(
                    f"Students' code has to read the libraries in {folder}, so it could also read "
                    f"{secret}. Keep the course and the Python libraries in separate folders."
                )
    return sorted(map(str, folders))


def _library_folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parents[1]


def confine(readable: list[str], scratch: Path) -> None:
    """From here on, this process and its children see only `readable` and `scratch`."""
    from nono_py import AccessMode, CapabilitySet, apply

    allowed = CapabilitySet()
    for path in filter(Path.exists, map(Path, readable + _SYSTEM_FILES)):
        allow = allowed.allow_path if path.is_dir() else allowed.allow_file
        allow(str(path), AccessMode.READ)
    allowed.allow_file(os.devnull, AccessMode.READ_WRITE)
    allowed.allow_path(str(scratch), AccessMode.READ_WRITE)
    if sys.platform == "darwin":
        allowed.block_network()
        apply(allowed)
    else:
        rules = _system_call_filter()  # first, as libseccomp cannot be found from inside
        apply(allowed)
        _drop_capabilities()
        rules.load()


def _drop_capabilities() -> None:
    """Root, as in a container, could otherwise lift its own limits."""
    header = (ctypes.c_uint32 * 2)(0x20080522, 0)  # version 3 of the interface; this process
    if ctypes.CDLL(None, use_errno=True).capset(header, (ctypes.c_uint32 * 6)()) != 0:
        raise OSError(ctypes.get_errno(), "capset failed")


def _system_call_filter() -> Any:
    import pyseccomp as seccomp

    refuse = seccomp.ERRNO(errno.EPERM)
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for call in [*_REFUSED, *_REFUSED_BY_NUMBER]:
        rules.add_rule(refuse, call)
    for call in _IGNORED:
        rules.add_rule(seccomp.ERRNO(0), call)
    for call in ("kill", "tgkill"):
        rules.add_rule(refuse, call, seccomp.Arg(0, seccomp.NE, os.getpid()))
    for call in ("prlimit64", "sched_setaffinity"):
        rules.add_rule(refuse, call, seccomp.Arg(0, seccomp.NE, 0))
    rules.add_rule(refuse, "sendto", seccomp.Arg(4, seccomp.NE, 0))
    rules.add_rule(refuse, "sendmsg")
    rules.add_rule(refuse, "sendmmsg")
    for call, commands in _OWNER_COMMANDS.items():
        for command in commands:
            rules.add_rule(refuse, call, seccomp.Arg(1, seccomp.MASKED_EQ, 0xFFFFFFFF, command))
    return rules
