"""Picks, from a submission's files, the notebook with the work in it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from refcell.grading.intake import (
    MOST_FILES,
    SavedCell,
    Unreadable,
    looks_like_notebook,
    read_notebook,
    submitted_files,
)
from refcell.grading.plan import GradingPlan
from refcell.grading.recognise import Recogniser, assignments_named
from refcell.grading.repair import Repaired, repair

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
    reviews: list[str] = field(default_factory=list)  # as in Run
    doubts: list[str] = field(default_factory=list)


def choose_notebook(plan: GradingPlan, folder: Path) -> Candidate:
    """The notebook, repaired, with any doubts about the choice. With none, raises Unreadable."""
    files = submitted_files(folder)
    notebooks = list(filter(looks_like_notebook, files))
    if len(notebooks) > MOST_NOTEBOOKS:
        raise Unreadable(f"The submission has more than the limit of {MOST_NOTEBOOKS} notebooks.")
    candidates, broken, foreign = [], [], []
    for path in notebooks:
        name = f"`{path.relative_to(folder)}`"
        try:
            saved = read_notebook(path, plan.course.settings.limits)
        except Unreadable as cause:
            broken.append(f"{name} {cause}.")
            continue
        if candidate := _candidate(plan, path, saved):
            candidates.append(candidate)
        elif any(cell.source.strip() for cell in saved):
            foreign.append(f"{name} is not a notebook for {plan.name}.")
    usual = f"{plan.name}.ipynb"
    candidates.sort(key=lambda each: (-len(each.work), each.path != folder / usual))
    if not candidates or (broken and not candidates[0].work):
        held = ", ".join(f"`{path.name}`" for path in files[:5]) or "nothing"
        raise Unreadable(" ".join(broken + foreign) or f"There is no notebook, only {held}.")
    best = candidates[0]
    if len(notebooks) > 1:
        chosen = f"`{best.path.relative_to(folder)}` was graded"
        best.repaired.repairs.insert(0, f"{chosen}, as the notebook with the work in it.")
    for other in candidates[1:]:
        _compare(plan, best, other, f"`{other.path.relative_to(folder)}`")
    best.doubts.extend(broken)
    if len(best.work) < len(plan.paper.questions):
        best.doubts.extend([*foreign, *_other_places(plan, files)])
    return best


def _compare(plan: GradingPlan, best: Candidate, other: Candidate, name: str) -> None:
    parts = [part for part, text in other.work.items() if text not in best.work.get(part, "")]
    if parts:
        # Full marks settle which version of the code counts, but not which text.
        written = any(plan.released.questions[part].written for part in parts)
        (best.reviews if written else best.doubts).append(
            f"{name} has different work on `{'`, `'.join(parts)}` from the graded notebook."
        )


def _other_places(plan: GradingPlan, files: list[Path]) -> Iterator[str]:
    """Where the work on an untouched part might be."""
    if len(files) >= MOST_FILES:
        yield f"Only the first {MOST_FILES} files were searched for a notebook."
    handout = plan.course.handout(plan.name)
    documents = [
        f"`{path.name}`"
        for path in files
        if path.suffix.lower() in _DOCUMENTS
        and not (handout.is_file() and path.stat().st_size == handout.stat().st_size)
    ]
    if documents:
        yield f"A part is blank in the notebook. Its answer may be in {', '.join(documents[:5])}."


def _candidate(plan: GradingPlan, path: Path, saved: list[SavedCell]) -> Candidate | None:
    named = assignments_named(saved)
    recogniser = Recogniser(plan.released, plan.released_slots)
    recognised = any(slot and slot.part for slot in map(recogniser.slot_of, saved))
    if plan.name not in named and (named or not recognised):
        return None
    repaired = repair(saved, recogniser)
    work = {part: repaired.work_on(part) for part in plan.released.questions}
    return Candidate(path, saved, repaired, {part: text for part, text in work.items() if text})
