"""Notices when a student has edited a given file, since the instructor's copy is used instead."""

from collections.abc import Container, Mapping
from pathlib import Path

from refcell.grading.releases import file_version
from refcell.grading.run import Run
from refcell.notebook.saved.reading import encodable
from refcell.wording.message import message

_CODE = (".py", ".sh", ".sql", ".r", ".c", ".cpp", ".h", ".java", ".js", ".pyx")


def note_edited_files(
    run: Run, own: Mapping[str, Path], used: Mapping[str, Path], given: Container[str]
) -> None:
    """Adds a note and a review to `run` for each supplied file that the student edited, but that
    grading replaced.

    Edited code may be the answer itself, so a person always looks. A notebook often changes a
    data file just by running, so then a person looks only if points were lost. `given` are the
    versions that were ever released, since a copy of a file that was later corrected is no edit.
    """
    for name, path in own.items():
        if used.get(name) == path or (version := file_version(path)) in given:
            continue
        if name not in used or version != file_version(used[name]):
            run.repairs.append(message("repair.file-replaced", file=encodable(name)))
            reasons = run.reviews if path.suffix.lower() in _CODE else run.doubts
            reasons.append(message("review.file-replaced", file=encodable(name)))
