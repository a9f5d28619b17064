"""One question across the class: the order of its answers, and who is given which.

A *sheet* is one screen for the marker: an answer, or several that are marked at once.
"""

import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from refcell.course.assignment import CourseAssignment
from refcell.desk.figures import DIGITS_AMONG_FEW, Highlighter, figures_in, numbers_in
from refcell.desk.likeness import are_nearly_identical, arrange, screenfuls
from refcell.desk.shown import Json, RunNotThere, Submission, part_shown
from refcell.errors import RefcellError, unknown
from refcell.gradebook.decisions import Author
from refcell.gradebook.marking_store import IN_A_FILE, MarkingStore
from refcell.gradebook.rows import StoredSubmission, StudentRow, TypedMark
from refcell.gradebook.rubric import Item, Rubric
from refcell.grading.result import Gist
from refcell.grading.shown_answer import gist_of
from refcell.wording.message import message

CLAIM_SECONDS = 180  # an open page renews its claims, and a closed one's run out
MOST_COMMENTS, MOST_ITEMS = 50, 30
_OTHER_WORDS = "In case one answered elsewhere, here is all the other text in their notebooks"


class Sheet(BaseModel):
    students: list[str]
    nearest: str = ""  # the student whose answer is most like it, if any is near


class EditedItem(BaseModel):
    id: Annotated[str, Field(min_length=1, max_length=40)]
    text: Annotated[str, Field(min_length=1, max_length=1000)]
    points: FiniteFloat


def needs_a_person(assignment: CourseAssignment, stored: StoredSubmission, part: str) -> bool:
    """Whether the part has no automatic points. A submission that failed is a review instead."""
    result = stored.result
    if not result or result.outline != assignment.outline.digest:
        return False
    return result.parts[part].credit is None and (result.is_on_paper or not result.failures)


def is_marked(stored: StoredSubmission, part: str) -> bool:
    return stored.typed.get(part, TypedMark()).points is not None


def sheets_of(
    assignment: CourseAssignment, part: str, everyone: Mapping[str, StoredSubmission], marked: bool
) -> list[Sheet]:
    """The answers that have no mark, or those that have: like with like, and empty ones last.

    Any that were marked before an item was added to the rubric go before the rest.
    """
    submissions = {
        student: Submission(assignment, StudentRow(student), stored)
        for student, stored in everyone.items()
        if needs_a_person(assignment, stored, part)
    }
    gists = {student: _gist(each, part) for student, each in submissions.items()}
    by_digest = defaultdict(list)  # in this order, a sheet's place gives no hint of whose it is
    for student in sorted(gists, key=lambda each: gists[each].digest):
        by_digest[gists[student].digest].append(student)
    copies = list(by_digest.values())
    order, nearest = arrange([gists[students[0]].words for students in copies])
    empty: dict[str, dict[str, str]] = defaultdict(dict)
    sheets = []
    for at in order:
        groups = defaultdict(list)
        for student in copies[at]:
            each, gist = submissions[student], gists[student]
            if is_marked(each.stored, part) != marked:
                continue
            state = _state(each, part) if len(copies[at]) > 1 or gist.is_empty else ""
            if gist.is_empty and gist.is_all and len(each.stored.results) == 1:
                empty[state][student] = gist.words
            else:
                groups[state, len(copies[at]) > 1 and _context(each, part, gist)].append(student)
        for group in groups.values():
            others = [each for each in copies[at] if each not in group]
            others += copies[nearest[at]] if at in nearest else []
            sheets.append(Sheet(students=group, nearest=next(iter(others), "")))
    blanks = [Sheet(students=group) for each in empty.values() for group in screenfuls(each)]
    sheets = sorted(sheets, key=lambda each: gists[each.students[0]].is_empty) + blanks
    return sorted(sheets, key=lambda each: not _lacks_an_item(everyone[each.students[0]], part))


def _lacks_an_item(stored: StoredSubmission, part: str) -> bool:
    ticks = stored.typed.get(part, TypedMark()).ticks
    return stored.rubrics.get(part, Rubric()).has_grown_since(ticks)


def _gist(submission: Submission, part: str) -> Gist:
    return submission.result.gists.get(part) or gist_of(part, submission.run)


def _state(submission: Submission, part: str) -> str:
    """Answers share a sheet only if they have the same mark and comment so far."""
    return repr(submission.stored.typed.get(part, TypedMark()))


def _context(submission: Submission, part: str, gist: Gist) -> object:
    """The same words deserve the same mark only if they fit each student's data equally well.

    So the model answers have to say the same, and the same numbers have to agree with them.
    """
    expected = submission.result.parts[part].expected
    numbers = Highlighter("", figures_in(expected, "", DIGITS_AMONG_FEW))
    agreeing = tuple(bool(numbers.figure_for(each)) for each in numbers_in(gist.words))
    asked = repr(submission.result.changed_questions.get(part))
    resubmitter = submission.person.id if len(submission.stored.results) > 1 else ""
    return re.sub(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", "", expected), agreeing, resubmitter, asked


def sheet_shown(members: Sequence[Submission], nearest: Submission | None, part: str) -> Json:
    first, gists = members[0], [_gist(each, part) for each in members]
    shown = first.answer(part) | {"members": [each.member(part) for each in members], "twin": None}
    if len(members) > 1 and gists[0].is_empty and gists[0].is_all:
        lines = {
            line: each.text(line)
            for each, gist in zip(members, gists, strict=True)
            for line in gist.words.splitlines()
        }
        html = "<pre>{}</pre>".format("\n".join(lines.values()))
        words = [{"label": _OTHER_WORDS, "html": html}]
        shown |= {
            "pieces": [],
            "agreeing": [],
            "unmatched": [],
            "elsewhere": words if lines else [],
        }
    elif (
        nearest
        and not gists[0].is_empty
        and are_nearly_identical(gists[0].words, _gist(nearest, part).words)
    ):
        shown["twin"] = nearest.member(part) | {"pieces": nearest.answer(part)["pieces"]}
    return shown


def open_question(assignment: CourseAssignment, part: str, marked: bool = False) -> Json:
    _require(assignment, part)
    with assignment.open_gradebook() as book:
        book.follow_declared_rubrics(assignment.name, assignment.outline)
        everyone, holders = book.submissions(assignment.name), book.holders(assignment.name, part)
        state = _state_of_question(assignment, book, part)
    submitted = set(assignment.course.submitters(assignment.name))
    everyone = {student: stored for student, stored in everyone.items() if student in submitted}
    theirs = [
        student for student in everyone if needs_a_person(assignment, everyone[student], part)
    ]
    left = [student for student in theirs if not is_marked(everyone[student], part)]
    outlines = (each.result and each.result.outline for each in everyone.values())
    return state | {
        "sheets": [each.model_dump() for each in sheets_of(assignment, part, everyone, marked)],
        "total": len(theirs),
        "left": len(left),
        "inFiles": sum(holders.get(student) == IN_A_FILE for student in left),
        "toGrade": len(submitted) - sum(each == assignment.outline.digest for each in outlines),
    }


def take(
    assignment: CourseAssignment,
    part: str,
    holder: Annotated[str, Field(min_length=8)],
    keep: list[str],
    sheets: list[Sheet],
    want: int,
    marked: bool = False,
) -> Json:
    """Claims the first `want` of the sheets that are still to be had, and shows them.

    `keep` are the students whose answers the holder already has in hand. Any of those that has
    gone to another marker, after its claim ran out, is listed as lost.
    """
    _require(assignment, part)
    name, passed = assignment.name, 0
    taken: list[tuple[list[Submission], Submission | None]] = []
    with assignment.open_gradebook() as book, book.transaction():
        holders = book.holders(name, part)
        lost = [student for student in keep if holders.get(student, holder) != holder]

        def current(student: str) -> Submission | None:
            stored = book.submissions(name, student).get(student)
            if not stored or not stored.result or not needs_a_person(assignment, stored, part):
                return None
            if not assignment.is_current(student, stored.result):
                return None
            return Submission(assignment, book.students(student)[student], stored)

        for sheet in sheets:
            if len(taken) == want:
                break
            free = (each for each in sheet.students if holders.get(each, holder) == holder)
            members = [
                it
                for each in free
                if (it := current(each)) and is_marked(it.stored, part) == marked
            ]
            if members:
                taken.append(
                    (_still_alike(members, part), current(sheet.nearest) if sheet.nearest else None)
                )
            passed += 1
        mine = [each.person.id for members, _ in taken for each in members]
        mine += [student for student in keep if student not in lost]
        book.hold(holder, name, part, mine, time.time() + CLAIM_SECONDS)
        state = _state_of_question(assignment, book, part)
    shown = []
    for members, nearest in taken:
        with suppress(RunNotThere):  # one submission must not hold up the rest
            shown.append(sheet_shown(members, nearest, part))
    return state | {"sheets": shown, "passed": passed, "lost": lost}


def _still_alike(members: list[Submission], part: str) -> list[Submission]:
    """Leaves out any whose answer or comment has changed since the sheet was listed."""

    def look(each: Submission) -> object:
        gist = _gist(each, part)
        return _state(each, part), (gist.is_empty and gist.is_all) or gist.digest

    return [each for each in members if look(each) == look(members[0])]


def recall_files(assignment: CourseAssignment, part: str) -> None:
    """Offers the answers that were split off to the desk's markers again."""
    with assignment.open_gradebook() as book:
        book.hold(IN_A_FILE, assignment.name, part, [], None)


def edit_rubric(
    assignment: CourseAssignment,
    author: Author,
    part: str,
    was: list[EditedItem],
    items: Annotated[list[EditedItem], Field(max_length=MOST_ITEMS)],
) -> Json:
    """Puts these items in use, unless the rubric is no longer as the marker saw it."""
    _require(assignment, part)
    name, out_of = assignment.name, assignment.outline.points[part]
    with assignment.open_gradebook() as book, book.transaction():
        rubric = book.rubrics(name).get(part, Rubric())
        now = part_shown(assignment, part, rubric)["items"]
        if book.entries_of_step(name, author.step):
            return _state_of_question(assignment, book, part) | {"changed": 0}
        if now not in ([each.model_dump() for each in was], [each.model_dump() for each in items]):
            raise RefcellError(str(message("desk.rubric-changed")))
        edited = [Item(it.id, it.text.strip(), it.points / out_of if out_of else 0) for it in items]
        changed = book.save_items(name, part, rubric.changes_to_use(edited), author)
        return _state_of_question(assignment, book, part) | {"changed": changed}


def _state_of_question(assignment: CourseAssignment, book: MarkingStore, part: str) -> Json:
    """What other markers may change at any time."""
    return part_shown(assignment, part, book.rubrics(assignment.name).get(part)) | {
        "comments": book.common_comments(assignment.name, part, MOST_COMMENTS),
        "done": book.marked_count(assignment.name, part),
    }


def _require(assignment: CourseAssignment, part: str) -> None:
    if part not in assignment.outline.parts:
        raise unknown(f"part of {assignment.name} called", part, assignment.outline.parts)
