"""Confines a process with macOS's Seatbelt. This has not been run on a Mac."""

import ctypes
import os
from pathlib import Path

# No network operation is allowed. The one Mach service gives the user's name, and the semaphores
# are the locks of a pool of processes.
_ALWAYS = """(version 1)
(deny default)
(deny network*)
(deny process-info*)
(allow process-exec process-fork file-read-metadata file-map-executable)
(allow process-info* signal (target same-sandbox))
(allow file-read* (literal "/"))
(allow ipc-posix-sem)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax") (sysctl-name "kern.hostname") (sysctl-name "kern.maxfilesperproc")
  (sysctl-name "kern.usrstack64") (sysctl-name "kern.version") (sysctl-name "sysctl.proc_cputype"))
"""


def profile(readable: list[Path], writable: list[Path]) -> tuple[str, dict[str, Path]]:
    """Returns the text of a Seatbelt policy that allows these paths, and its parameters.

    The paths are passed as parameters, so that a crafted path cannot inject a rule.
    """
    text, parameters = _ALWAYS, dict[str, Path]()
    for operations, paths in [("file-read*", readable), ("file-read* file-write*", writable)]:
        for path in paths:
            name = f"PATH{len(parameters)}"
            parameters[name] = path.resolve()  # Seatbelt sees /private/tmp, never /tmp
            scope = "subpath" if path.is_dir() else "literal"
            text += f'(allow {operations} ({scope} (param "{name}")))\n'
    return text, parameters


def restrict(readable: list[Path], writable: list[Path]) -> None:
    """Denies this process and its children the network, and every file but these."""
    text, parameters = profile(readable, writable)
    words = [os.fsencode(word) for pair in parameters.items() for word in pair]
    null_ended = (ctypes.c_char_p * (len(words) + 1))(*words)
    error = ctypes.c_char_p()
    # Apple's header does not declare this function, but WebKit and Chromium both rely on it.
    apply = ctypes.CDLL(None).sandbox_init_with_parameters
    if apply(text.encode(), ctypes.c_uint64(0), null_ended, ctypes.byref(error)) != 0:
        raise OSError(f"Seatbelt refused the profile: {os.fsdecode(error.value or b'')}")
