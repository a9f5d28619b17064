"""Recognises a download and sorts its files into one submission for each student."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime

from refcell.lms.archive import Listing, Unplaced
from refcell.lms.file_names import READERS
from refcell.lms.plain import plain
from refcell.lms.submission import Download, Submission


def read_download(listing: Listing, name: str, assignment: str) -> Download:
    """`name` is that of the zip or folder, which may be all that says whose work it is."""
    readings = ((system, list(read(listing.files, assignment))) for system, read in READERS.items())
    system, pieces = next(
        (reading for reading in readings if reading[1]),
        ("plain", list(plain(listing.files, assignment, name))),
    )
    download = Download(system, unplaced=list(listing.refused))
    understood = {file.origin for piece in pieces for file in piece.files}
    if system == "plain":
        reason = "nothing says whose it is: name it, or its folder, after the student"
    else:
        reason = f"it is not named like the rest of this {system.title()} download"
    for file in listing.files:
        is_contents_page = system == "brightspace" and file.parts[-1] == "index.html"
        if file.origin not in understood and not is_contents_page:
            download.unplaced.append(Unplaced(file.origin, reason))

    students: dict[str, dict[str, list[Submission]]] = defaultdict(lambda: defaultdict(list))
    for piece in pieces:
        students[repr(piece.person.ids)][piece.attempt].append(piece)
    for attempts in students.values():
        download.submissions.append(_latest(list(map(_joined, attempts.values())), download))
    return download


def _joined(pieces: list[Submission]) -> Submission:
    return replace(
        max(pieces, key=lambda piece: (piece.may_hold_notebook, piece.order or 0)),
        files=[file for piece in pieces for file in piece.files],
        order=max((piece.order for piece in pieces if piece.order), default=None),
    )


def _latest(attempts: list[Submission], download: Download) -> Submission:
    """The last attempt with a notebook: sending a PDF afterwards does not withdraw it."""
    who = attempts[0].person
    if undated := [each.attempt for each in attempts if each.attempt and not each.time]:
        download.notes.append(
            f"{who}: cannot read the time {undated[0]!r}, so lateness is unknown and every attempt "
            "is kept. Set the LMS to English and download again."
        )
        if len(attempts) > 1:
            files = [file.at(each.attempt, *file.parts) for each in attempts for file in each.files]
            return replace(attempts[-1], files=files, time=None)
    attempts.sort(key=lambda each: each.time or datetime.min)
    chosen = ([each for each in attempts if each.may_hold_notebook] or attempts)[-1]
    for later in attempts[attempts.index(chosen) + 1 :]:
        download.unplaced += later.refused("it has no notebook, so the attempt before it was taken")
    if len(attempts) > 1:
        download.notes.append(f"{who}: took the attempt of {chosen.time}, of {len(attempts)}.")
    return chosen
