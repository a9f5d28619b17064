"""Keeps this release away from what a newer one has stored."""

import json
from pathlib import Path

from refcell.errors import RefcellError


def refuse_newer(found: object, known: int, where: Path) -> None:
    """Raises unless `found`, the number of a stored format, is `known` or an earlier one."""
    if found not in range(1, known + 1):
        raise RefcellError(
            f"{where} is in format {found}, from a newer release of refcell. This one reads "
            f"formats up to {known}, and has left it as it is. Upgrade refcell."
        )


def stored_format(path: Path, known: int) -> int:
    """The `format` of a JSON file, which is refused if it is newer than `known`.

    It is 1 if the file names none. So it is for a missing or damaged file: those are for the
    file's own reader to deal with.
    """
    try:
        found: int = json.loads(path.read_bytes()).get("format", 1)
    except (FileNotFoundError, ValueError, AttributeError):
        return 1
    refuse_newer(found, known, path)
    return found
