"""Picks, from a submission's files, the notebook with the work in it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from refcell.grading.plan import GradingPlan
from refcell.grading.recognise import Recogniser, assignments_named
from refcell.grading.repair import Repaired, repair
from refcell.grading.saved_notebook import (
    SavedCell,
    Unreadable,
    encodable,
    looks_like_notebook,
    read_notebook,
)
from refcell.grading.submitted_files import MOST_FILES, submitted_files
from refcell.wording.message import Message, message

MOST_NOTEBOOKS = 20
_DOCUMENTS = {
    *(".py", ".md", ".qmd", ".rmd", ".txt", ".html", ".pdf", ".doc", ".docx", ".odt", ".rtf"),
    *(".pages", ".png", ".jpg", ".jpeg", ".heic", ".zip", ".rar", ".7z", ".gz"),
}


@dataclass(frozen=True)
class Candidate:
    path: Path
    saved: list[SavedCell]
    repaired: Repaired
    work: dict[str, str]  # what was typed under each part that was touched
    reviews: list[Message] = field(default_factory=list)  # as in Run
    doubts: list[Message] = field(default_factory=list)


def choose_notebook(plan: GradingPlan, folder: Path) -> Candidate:
    """The notebook, repaired, with any doubts about the choice. With none, raises Unreadable."""
    files = submitted_files(folder)
    names = {
        path: encodable(str(path.relative_to(folder)))
        for path in filter(looks_like_notebook, files)
    }
    if len(names) > MOST_NOTEBOOKS:
        raise Unreadable(message("failure.too-many-notebooks", limit=MOST_NOTEBOOKS))
    candidates, broken, foreign = [], [], []
    for path, name in names.items():
        try:
            saved = read_notebook(path, name, plan.limits)
        except Unreadable as unreadable:
            broken += unreadable.failures
            continue
        if candidate := _candidate(plan, path, saved):
            candidates.append(candidate)
        elif any(cell.source.strip() for cell in saved):
            foreign.append(message("failure.other-assignment", file=name, assignment=plan.name))
    usual = f"{plan.name}.ipynb"
    candidates.sort(key=lambda each: (-len(each.work), each.path != folder / usual))
    if not candidates or (broken and not candidates[0].work):
        raise Unreadable(*(broken + foreign or [_no_notebook(files)]))
    best = candidates[0]
    if len(names) > 1:
        best.repaired.repairs.insert(0, message("repair.notebook-chosen", file=names[best.path]))
    for other in candidates[1:]:
        _note_other_work(plan, best, other, names[other.path])
    best.doubts.extend(broken)
    if len(best.work) < len(plan.graded.questions):
        best.doubts.extend([*foreign, *_other_places(plan, files)])
    return best


def _no_notebook(files: list[Path]) -> Message:
    if not files:
        return message("failure.nothing")
    return message("failure.no-notebook", files=_first_names(files))


def _first_names(files: list[Path]) -> list[str]:
    return [encodable(path.name) for path in files[:5]]


def _note_other_work(plan: GradingPlan, best: Candidate, other: Candidate, name: str) -> None:
    parts = [part for part, text in other.work.items() if text not in best.work.get(part, "")]
    if parts:
        # Full marks settle which version of the code counts, but not which text.
        written = any(plan.released.questions[part].written for part in parts)
        different = message("review.other-notebook", file=name, parts=parts)
        (best.reviews if written else best.doubts).append(different)


def _other_places(plan: GradingPlan, files: list[Path]) -> Iterator[Message]:
    """Where the work on an untouched part might be."""
    if len(files) >= MOST_FILES:
        yield message("review.files-not-searched", limit=MOST_FILES)
    documents = [
        path
        for path in files
        if path.suffix.lower() in _DOCUMENTS and path.stat().st_size != plan.handout_size
    ]
    if documents:
        yield message("review.answer-in-document", files=_first_names(documents))


def _candidate(plan: GradingPlan, path: Path, saved: list[SavedCell]) -> Candidate | None:
    """The notebook, repaired, or None if it is for some other assignment."""
    named = assignments_named(saved)
    recogniser = Recogniser(plan.released, plan.released_cells)
    recognised = any(each and each.part for each in map(recogniser.template_of, saved))
    if plan.name not in named and (named or not recognised):
        return None
    repaired = repair(saved, recogniser)
    work = {part: repaired.work_on(part) for part in plan.released.questions}
    return Candidate(path, saved, repaired, {part: text for part, text in work.items() if text})
