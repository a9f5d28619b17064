"""Redirects paths on a student's own computer, such as C:/Users/ada/cats.csv, to local files."""

import builtins
import io
import os
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

from refcell.sandbox import private_calls
from refcell.sandbox.job import JobFolder


class PathRedirects:
    """Replaces `open`, `os.chdir` and `os.mkdir`, so that paths from a student's computer work.

    If a file cannot be opened, the file of the same name in the kernel's working folder is used. An
    attempt to enter or create a folder outside the kernel's own is skipped. `post` is called to
    tell the grader of each such repair.
    """

    def __init__(
        self, folder: JobFolder, is_ordinary: bool, post: Callable[[str, str], None]
    ) -> None:
        self.folder, self.is_ordinary, self.post = folder, is_ordinary, post
        self.is_in_test = False
        found = sorted(folder.scratch.rglob("*.*"), reverse=True)
        self._files = {path.name.lower(): path for path in found}
        self._real_open, self._real_chdir, self._real_mkdir = io.open, os.chdir, os.mkdir
        builtins.open = io.open = self.open
        os.chdir, os.mkdir = self.chdir, self.mkdir
        private_calls.let_pandas_open_any_path()

    def _is_elsewhere(self, path: Any) -> bool:
        if not isinstance(path, str | os.PathLike):
            return False
        is_on_windows = bool(PureWindowsPath(path).drive)
        return is_on_windows or not self.folder.is_kernels(Path(path).resolve())

    def _may_redirect(self, path: Any) -> bool:
        """True if this path may be redirected to the kernel's own folder.

        The rule is stricter in an ordinary nbgrader assignment, whose tests may expect an error
        from a bad path.
        """
        if not self.is_ordinary:
            return isinstance(path, str | os.PathLike)
        if not self._is_elsewhere(path):
            return False
        return not self.is_in_test or _is_temporary(path)

    def open(self, file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        try:
            return self._real_open(file, mode, *arguments, **options)
        except (FileNotFoundError, PermissionError):
            if not self._may_redirect(file):
                raise
            name = PureWindowsPath(file).name  # splits on both kinds of slash
            if "r" in mode and name.lower() not in self._files:
                raise
            here = self._files[name.lower()] if "r" in mode else self.folder.scratch / name
            opened = self._real_open(here, mode, *arguments, **options)
            self._files[name.lower()] = here
            if not _is_temporary(file):  # that would have worked under nbgrader too
                self.post("allowance", "path")
            return opened

    def chdir(self, path: Any) -> None:
        if self._may_redirect(path) and (self._is_elsewhere(path) or not Path(path).is_dir()):
            self.post("allowance", "folder")
        else:
            self._real_chdir(path)

    def mkdir(self, path: Any, *arguments: Any, **options: Any) -> None:
        try:
            self._real_mkdir(path, *arguments, **options)
        except (FileNotFoundError, PermissionError):
            if not (self._may_redirect(path) and self._is_elsewhere(path)):
                raise
            self.post("allowance", "path")  # what is written there lands in the scratch folder


def _is_temporary(path: Any) -> bool:
    return Path(path).parent == Path("/tmp")
