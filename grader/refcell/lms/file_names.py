"""Takes the part that an LMS added off the names of a student's files."""

import re

from refcell.lms.archive import File


def named_like(pattern: re.Pattern[str], files: list[File]) -> list[tuple[re.Match[str], File]]:
    """Yields each file whose name, or one of whose folders, fits the pattern, with the match.

    The file is renamed to the student's own path: the pattern's group `rest`, and what follows.
    """
    found = []
    for file in files:
        for at, part in enumerate(file.parts):
            if match := pattern.fullmatch(part):
                found.append((match, file.renamed(match["rest"], *file.parts[at + 1 :])))
                break
    return found
