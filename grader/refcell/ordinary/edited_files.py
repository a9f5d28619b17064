"""Notices when a student has edited a given file, since the instructor's copy is used instead."""

import json
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from refcell.files import digest, write_atomically
from refcell.grading.run import Run
from refcell.notebook.saved.reading import encodable
from refcell.wording.message import message

_CODE = (".py", ".sh", ".sql", ".r", ".c", ".cpp", ".h", ".java", ".js", ".pyx")


def remember_versions(files: Iterable[Path], record: Path) -> frozenset[str]:
    """Adds the hashes of these files to the file `record`, and returns every hash recorded so far.

    A student's copy of a file that has since been corrected is not an edit of theirs.
    """
    before = set(json.loads(record.read_bytes())) if record.exists() else set()
    if (after := before.union(map(_version, files))) != before:
        write_atomically(record, json.dumps(sorted(after)))
    return frozenset(after)


def note_edited_files(
    run: Run, own: Mapping[str, Path], used: Mapping[str, Path], given: Container[str]
) -> None:
    """Adds a note and a review to `run` for each supplied file that the student edited, but that
    grading replaced.

    Edited code may be the answer itself, so a person always looks. A notebook often changes a
    data file just by running, so then a person looks only if points were lost.
    """
    for name, path in own.items():
        if used.get(name) != path and _version(path) not in given:
            run.repairs.append(message("repair.file-replaced", file=encodable(name)))
            reasons = run.reviews if path.suffix.lower() in _CODE else run.doubts
            reasons.append(message("review.file-replaced", file=encodable(name)))


def _version(path: Path) -> str:
    return digest([path.read_bytes().replace(b"\r\n", b"\n").rstrip()])
