"""Recovers the names that students gave their files, by removing the prefix that an LMS added."""

import re

from refcell.lms.archive import File


def named_like(pattern: re.Pattern[str], files: list[File]) -> list[tuple[re.Match[str], File]]:
    """Returns (match, file) for each file whose name, or a folder in its path, fits `pattern`.

    Each file is renamed to drop the LMS's prefix: its new path starts at the regex group `rest`.
    """
    found = []
    for file in files:
        for at, part in enumerate(file.parts):
            if match := pattern.fullmatch(part):
                found.append((match, file.renamed(match["rest"], *file.parts[at + 1 :])))
                break
    return found
