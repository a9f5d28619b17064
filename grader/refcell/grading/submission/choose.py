"""Picks, from a submission's files, the notebook with the work in it."""

from dataclasses import dataclass
from pathlib import Path

from refcell.grading.scheme import Scheme
from refcell.grading.submission.intake import (
    SavedCell,
    Unreadable,
    looks_like_notebook,
    read_notebook,
    submitted_files,
)
from refcell.grading.submission.recognise import Recogniser, assignments_named
from refcell.grading.submission.repair import Repaired, repair

MOST_NOTEBOOKS = 20


@dataclass(frozen=True)
class Candidate:
    path: Path
    saved: list[SavedCell]
    repaired: Repaired
    work: dict[str, str]  # what was typed under each part that was touched


def choose_notebook(scheme: Scheme, folder: Path) -> tuple[Candidate, list[str]]:
    """The notebook, repaired, and any doubts about the choice. With none, raises Unreadable."""
    files = submitted_files(folder)
    notebooks = list(filter(looks_like_notebook, files))
    if len(notebooks) > MOST_NOTEBOOKS:
        raise Unreadable(f"The submission has more than the limit of {MOST_NOTEBOOKS} notebooks.")
    candidates, broken, foreign = [], [], []
    for path in notebooks:
        name = f"`{path.relative_to(folder)}`"
        try:
            candidate = _candidate(scheme, path)
        except Unreadable as cause:
            broken.append(f"{name} {cause}.")
            continue
        if candidate:
            candidates.append(candidate)
        else:
            foreign.append(f"{name} is not a notebook for {scheme.name}.")
    usual = f"{scheme.name}.ipynb"
    candidates.sort(key=lambda each: (-len(each.work), each.path != folder / usual))
    if not candidates or (broken and not candidates[0].work):
        held = ", ".join(f"`{path.name}`" for path in files[:5]) or "nothing"
        raise Unreadable(" ".join(broken + foreign) or f"There is no notebook, only {held}.")
    best = candidates[0]
    if best.path != folder / usual or len(candidates) > 1:
        chosen = f"`{best.path.relative_to(folder)}` was graded"
        best.repaired.repairs.insert(0, f"{chosen}, as the notebook with the work in it.")
    doubts = [
        f"`{other.path.relative_to(folder)}` has different work from the notebook that was graded."
        for other in candidates[1:]
        if other.work.keys() - best.work.keys()
        or (len(other.work) == len(best.work) and other.work != best.work)
    ]
    unfinished = len(best.work) < len(scheme.paper.questions)
    return best, doubts + broken + (foreign if unfinished else [])


def _candidate(scheme: Scheme, path: Path) -> Candidate | None:
    saved = read_notebook(path, scheme.course.settings.limits)
    named = assignments_named(saved)
    recogniser = Recogniser(scheme.released, scheme.released_slots)
    recognised = any(slot and slot.part for slot in map(recogniser.slot_of, saved))
    if scheme.name not in named and (named or not recognised):
        return None
    repaired = repair(saved, recogniser)
    work = {part: repaired.work_on(part) for part in scheme.released.questions}
    return Candidate(path, saved, repaired, {part: text for part, text in work.items() if text})
