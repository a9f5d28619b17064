"""Refuses to open files that a newer version of refcell has stored."""

import json
from pathlib import Path

from refcell.errors import RefcellError


def refuse_newer(found: object, known: int, where: Path) -> None:
    """Raises unless a file's format version, `found`, is one that this refcell can read.

    `known` is the newest version that it can read.
    """
    if found not in range(1, known + 1):
        raise RefcellError(
            f"{where} is in format {found}, from a newer release of refcell. This one reads "
            f"formats up to {known}, and has left it as it is. Upgrade refcell."
        )


def stored_format(path: Path, known: int) -> int:
    """Returns the `format` number in a JSON file, and raises if it is newer than `known`.

    Returns 1 if the file has no number, or is missing or damaged. Reporting damage is left to the
    file's own reader.
    """
    try:
        found: int = json.loads(path.read_bytes()).get("format", 1)
    except (FileNotFoundError, ValueError, AttributeError):
        return 1
    refuse_newer(found, known, path)
    return found
