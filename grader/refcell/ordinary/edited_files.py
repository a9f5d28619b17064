"""Notices a student's edits to a supplied file, which grading replaces with the original."""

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
    """Notes in `run` each supplied file that the student edited but that grading replaced.

    Edited code may be the answer itself, so it always gets a review. Just running a notebook often
    changes a data file, so that gets a review only if points were lost.

    `own` holds the student's copies, and `used` the files that were graded with. `given` holds a
    hash of every version ever released, so that an outdated copy is not mistaken for an edit.
    """
    for name, path in own.items():
        if used.get(name) == path or (version := file_version(path)) in given:
            continue
        if name not in used or version != file_version(used[name]):
            run.repairs.append(message("repair.file-replaced", file=encodable(name)))
            reasons = run.reviews if path.suffix.lower() in _CODE else run.doubts
            reasons.append(message("review.file-replaced", file=encodable(name)))
