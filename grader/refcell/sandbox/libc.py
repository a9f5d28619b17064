"""Calls the few functions of Linux's C library that Python's `os` does not wrap."""

import ctypes
import os
from functools import cache


def call(function: str, *arguments: int | bytes) -> int:
    """Calls the C library function of this name, and returns its result or raises OSError.

    An argument of type bytes is passed as a pointer.
    """
    found = getattr(_library(), function)
    # `syscall` and `prctl` read whole registers, which a C int would leave half set.
    result = found(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return int(result)


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
