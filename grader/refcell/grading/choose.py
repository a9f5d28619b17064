"""Picks, from a submission's files, the notebook with the work in it."""

from collections.abc import Iterator
from pathlib import Path

from refcell.files import MEGABYTE
from refcell.grading.loose_work import OtherFiles, typed_anywhere
from refcell.grading.plan import GradingPlan
from refcell.grading.submitted_files import MOST_FILES, submitted_files
from refcell.notebook.saved.candidate import Candidate, candidate
from refcell.notebook.saved.reading import (
    Unreadable,
    encodable,
    looks_like_notebook,
    read_notebook,
)
from refcell.wording.message import Message, message

MOST_NOTEBOOKS = 20
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
# An LMS's receipt holds any text that was typed into its form. It says both of these if none was.
_NOTHING_TYPED = (b"There is no student submission text data", b"There are no student comments")


def choose_notebook(plan: GradingPlan, folder: Path) -> tuple[Candidate, OtherFiles]:
    """Returns the submitted notebook with the most work in it, repaired, and the other files.

    If the choice may be wrong, the reasons are added to the notebook's `reviews` or `doubts`.
    Raises Unreadable if there is no usable notebook.
    """
    files = submitted_files(folder)
    names = {
        path: encodable(str(path.relative_to(folder)))
        for path in filter(looks_like_notebook, files)
    }
    if len(names) > MOST_NOTEBOOKS:
        raise Unreadable(message("failure.too-many-notebooks", limit=MOST_NOTEBOOKS))
    others = OtherFiles(
        [path for path in files if not (path in names or is_clutter(path) or _is_given(plan, path))]
    )
    recogniser, limits = plan.recogniser, plan.limits
    candidates, broken, foreign, unread = [], [], [], []
    for path, name in names.items():
        try:
            saved = read_notebook(path, name, limits.notebook_mb, limits.notebook_cells)
        except Unreadable as unreadable:
            broken += unreadable.failures
            unread.append(path)
            continue
        if found := candidate(recogniser, path, list(map(others.with_pictures, saved))):
            candidates.append(found)
        elif any(cell.source.strip() for cell in saved):
            foreign.append(message("failure.other-assignment", file=name, assignment=plan.name))
            unread.append(path)
    usual = f"{plan.name}.ipynb"
    candidates.sort(key=lambda each: (-len(each.work), each.path != folder / usual))
    if not candidates or (broken and not candidates[0].work):
        raise Unreadable(*(broken + foreign or [no_notebook(files)]))
    best = candidates[0]
    if len(names) > 1:
        best.repaired.repairs.insert(0, message("repair.notebook-chosen", file=names[best.path]))
    for other in candidates[1:]:
        _note_other_work(plan, best, other, names[other.path])
    best.doubts.extend(broken)
    if len(best.work) < len(plan.graded.questions):
        written = [part for part, each in plan.graded.questions.items() if each.written]
        concerns = best.doubts if best.work.keys() >= set(written) else best.reviews
        concerns.extend([*foreign, *_other_places(files, others)])
    others.paths += unread + [each.path for each in candidates[1:] if _has_more(each, best)]
    return best, others


def _has_more(other: Candidate, best: Candidate) -> bool:
    return not set(typed_anywhere(other.repaired)) <= set(typed_anywhere(best.repaired))


def no_notebook(files: list[Path]) -> Message:
    if not files:
        return message("failure.nothing")
    return message("failure.no-notebook", files=_first_names(files))


def _first_names(files: list[Path]) -> list[str]:
    return [encodable(path.name) for path in files[:5]]


def _note_other_work(plan: GradingPlan, best: Candidate, other: Candidate, name: str) -> None:
    if parts := other.work_missing_from(best):
        # Full marks show that the right version of the code was graded, but a person must choose
        # between versions of text.
        written = any(plan.released.questions[part].written for part in parts)
        different = message("review.other-notebook", file=name, parts=parts)
        (best.reviews if written else best.doubts).append(different)


def _other_places(files: list[Path], others: OtherFiles) -> Iterator[Message]:
    """Yields a reason for review if a missing answer may be in another submitted file."""
    if len(files) >= MOST_FILES:
        yield message("review.files-not-searched", limit=MOST_FILES)
    if others.paths:
        yield message("review.answer-in-document", files=_first_names(others.paths))


def is_clutter(path: Path) -> bool:
    """True if the file was added by an operating system or an LMS, rather than by the student."""
    if path.name.lower() in _SYSTEM_FILES or path.name.endswith("Zone.Identifier"):
        return True
    if path.name.endswith("-receipt.txt") and path.stat().st_size < MEGABYTE:
        return all(words in path.read_bytes() for words in _NOTHING_TYPED)
    return False


def _is_given(plan: GradingPlan, path: Path) -> bool:
    """True if the file is one that came with the hand-out."""
    if path.suffix == ".zip":
        return path.stat().st_size == plan.handout_size
    # The deepest of the hand-out's files is solutions/homework/NAME.py.
    return any(plan.released.root.joinpath(*path.parts[-depth:]).is_file() for depth in (1, 2, 3))
