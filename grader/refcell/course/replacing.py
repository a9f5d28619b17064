"""Replaces a whole folder, so that an interruption leaves the old version or the new one."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yields an empty folder to fill, which replaces `folder` only if the block succeeds."""
    new, old = _beside(folder, "new"), _beside(folder, "old")
    _tidy(folder)
    new.mkdir(parents=True)
    try:
        yield new
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        _tidy(folder)


def recover_folders(parent: Path) -> None:
    """Puts back each folder in `parent` that a killed command was in the middle of replacing."""
    for old in parent.glob(".*.old"):
        _tidy(parent / old.stem.removeprefix("."))


def _tidy(folder: Path) -> None:
    """Deletes the old and new copies that `replacing` keeps beside `folder`. If `folder` itself is
    missing, the old copy is restored instead of deleted.
    """
    old = _beside(folder, "old")
    if old.exists() and not folder.exists():
        old.rename(folder)
    for spare in (old, _beside(folder, "new")):
        shutil.rmtree(spare, ignore_errors=True)


def _beside(folder: Path, version: str) -> Path:
    return folder.with_name(f".{folder.name}.{version}")
