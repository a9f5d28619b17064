"""Lets code that names the student's own folders find the assignment's files here."""

import builtins
import io
import os
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

from refcell.sandbox import private_calls


def redirect_paths(scratch: Path, report: Callable[[str], None]) -> None:
    """Replaces `open`, `os.chdir` and `os.mkdir` in this process.

    A file that cannot be opened is taken to be the one of that name in `scratch`, and a folder
    elsewhere is neither entered nor made. Each time, `report` is told "path" or "folder".
    """
    files = {path.name.lower(): path for path in sorted(scratch.rglob("*.*"), reverse=True)}
    real_open, real_chdir, real_mkdir = io.open, os.chdir, os.mkdir

    def redirecting_open(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        try:
            return real_open(file, mode, *args, **options)
        except (FileNotFoundError, PermissionError):
            if not isinstance(file, str | os.PathLike):
                raise
            name = PureWindowsPath(file).name  # splits on both kinds of slash
            if "r" in mode and name.lower() not in files:
                raise
            here = files[name.lower()] if "r" in mode else scratch / name
            opened = real_open(here, mode, *args, **options)
            files[name.lower()] = here
            report("path")
            return opened

    def redirecting_chdir(path: Any) -> None:
        if Path(path).resolve().is_relative_to(scratch) and Path(path).is_dir():
            real_chdir(path)
        else:
            report("folder")

    def redirecting_mkdir(path: Any, *args: Any, **options: Any) -> None:
        try:
            real_mkdir(path, *args, **options)
        except (FileNotFoundError, PermissionError):
            if Path(path).resolve().is_relative_to(scratch):
                raise
            report("path")  # what is written there lands in the scratch folder

    builtins.open = io.open = redirecting_open
    os.chdir, os.mkdir = redirecting_chdir, redirecting_mkdir
    private_calls.let_pandas_open_any_path()
