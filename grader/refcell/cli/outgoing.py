"""Prints which files a release includes or leaves out, and how it affects earlier copies."""

from __future__ import annotations

from itertools import groupby
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from refcell.cli.terminal import say, say_list

if TYPE_CHECKING:
    from refcell.authoring.outgoing import Outgoing
    from refcell.course.folder import Course


def say_outgoing(outgoing: Outgoing) -> None:
    """Prints the files that go to students, by folder, and those withheld, by reason."""
    files = sorted(map(PurePosixPath, outgoing.sent), key=lambda it: (it.parent, it.name.lower()))
    say("Sent:")
    for folder, inside in groupby(files, lambda it: it.parent):
        say_list(f"  {folder}/" if folder.name else "  At the top", [file.name for file in inside])
    for reason, names in outgoing.left_out.items():
        say_list(f"Left out, {reason}", names)


def say_changes_to_copies(course: Course, assignment: str) -> None:
    """Prints how releasing an assignment again affects students who have an earlier version."""
    from refcell.course.kept_releases import changes_to_copies

    say(*map(str, changes_to_copies(course, assignment)))
