"""Keeps the work of several people from being collected as one student's."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from refcell.course.submissions.students import Students
from refcell.errors import RefcellError
from refcell.lms.matching import misnamed
from refcell.lms.person import Person, assignment_of
from refcell.lms.submission import Submission
from refcell.lms.unpacking import unpack
from refcell.text import caseless

# The line that sets the id, as it is in a notebook's JSON.
_TYPED_ID = re.compile(rb"""student_id *= *(?:\\"|')?([\w@. -]+)""")


def refuse_groups(people: Sequence[Person], students: Students, assignment: str) -> None:
    """Raises if a download looks like group work: it has a known student's id with another name.

    An LMS labels a group's work as it does a student's, and a group's number may equal a student's.
    """
    known = {
        student: replace(
            person,
            ids={k: v for k, v in person.ids.items() if assignment_of(k) in ("", assignment)},
        )
        for student, person in students.people.items()
    }
    if clashes := misnamed(people, known):
        person, student = clashes[0]
        raise RefcellError(
            f"Nothing was collected, since this looks like the work of groups: {person.name} "
            f"has the LMS's id of {students.people[student].name}. Copy each group's work into a "
            "folder for each member, named by their id, and collect those. If the two are one "
            "person, give the LMS's gradebook to `refcell roster` and collect again."
        )


def ids_typed_in(submission: Submission) -> list[str]:
    """Lists the student ids typed in a submission's notebooks. More than one suggests that it is
    really a folder of several students' work.
    """
    typed: set[str] = set()
    with suppress(RefcellError, OSError):  # collecting reports these
        for name, content in unpack(submission.files, []).items():
            if ".ipynb" in name.lower() and (found := _TYPED_ID.search(content)):
                typed.add(caseless(found[1].decode()))
    return sorted(typed - {""})
