"""Reads and writes submissions in nbgrader's SQLite gradebook, each in one transaction.

nbgrader's own classes take seconds to import and commit after every cell, so these are plain
queries on its tables. One more table, which nbgrader ignores, holds the verdicts.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import uuid4

from refcell.answers.verdict import Status
from refcell.course.folder import Course
from refcell.errors import RefcellError
from refcell.grading.plan import GradingPlan
from refcell.grading.result import Result

_SUBMISSIONS = """
    submitted_notebook n JOIN submitted_assignment s ON s.id = n.assignment_id
    JOIN assignment a ON a.id = s.assignment_id AND a.name = :assignment"""
_ADDITIONS = """
    CREATE TABLE IF NOT EXISTS refcell_result (notebook_id TEXT PRIMARY KEY, result TEXT);
    CREATE INDEX IF NOT EXISTS refcell_grade_notebook ON grade (notebook_id);
    CREATE INDEX IF NOT EXISTS refcell_comment_notebook ON comment (notebook_id);
    CREATE INDEX IF NOT EXISTS refcell_submission ON submitted_notebook (assignment_id);"""
_CELLS = """
    base_cell c JOIN notebook b ON b.id = c.notebook_id
    JOIN assignment a ON a.id = b.assignment_id AND a.name = :assignment"""
# SQLAlchemy keeps an interval in SQLite as that long after this moment.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@contextmanager
def open_gradebook(course: Course) -> Iterator[sqlite3.Connection]:
    if not course.gradebook.exists():
        raise RefcellError(f"{course.gradebook} is missing. Restore it, or release again.")
    try:
        with closing(sqlite3.connect(course.gradebook, timeout=60)) as book, book:
            book.executescript(_ADDITIONS)
            yield book
    except sqlite3.DatabaseError as error:
        raise RefcellError(f"{course.gradebook}: {error}") from error


@dataclass
class Entry:
    """One submission in the gradebook."""

    submission_id: str
    notebook_id: str
    extension: timedelta
    result: Result | None
    manual: dict[str, float] = field(default_factory=dict)
    extra: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)


def read_entries(
    book: sqlite3.Connection, assignment: str, student: str | None = None
) -> dict[str, Entry]:
    which = {"assignment": assignment, "student": student}
    submissions = _SUBMISSIONS + (" AND s.student_id = :student" if student else "")
    entries = {
        row[0]: Entry(
            row[1],
            row[2],
            (read_time(row[3]) or _EPOCH) - _EPOCH,
            row[4] and Result.model_validate_json(row[4]),
        )
        for row in book.execute(
            f"""SELECT s.student_id, s.id, n.id, s.extension, r.result FROM {submissions}
            LEFT JOIN refcell_result r ON r.notebook_id = n.id""",
            which,
        )
    }
    for attribute, table, column in [
        ("manual", "grade", "manual_score"),
        ("extra", "grade", "extra_credit"),
        ("comments", "comment", "manual_comment"),
    ]:
        for owner, part, value in book.execute(
            f"""SELECT s.student_id, c.name, t.{column} FROM {submissions}
            JOIN {table} t ON t.notebook_id = n.id JOIN base_cell c ON c.id = t.cell_id
            WHERE t.{column} IS NOT NULL AND t.{column} != ''""",
            which,
        ):
            getattr(entries[owner], attribute)[part] = value
    return entries


def registered_points(book: sqlite3.Connection, assignment: str) -> dict[str, float]:
    query = f"SELECT c.name, g.max_score FROM {_CELLS} JOIN grade_cells g ON g.id = c.id"
    return dict(book.execute(query, {"assignment": assignment}))


def auto_points(plan: GradingPlan, result: Result, part: str) -> float | None:
    verdict = result.parts[part].verdict if part in result.parts else None
    if verdict is None or verdict.status is Status.FAULT:
        return None
    return round(verdict.credit * plan.paper.questions[part].points, 4)


def save_result(book: sqlite3.Connection, plan: GradingPlan, student: str, result: Result) -> None:
    book.execute("BEGIN IMMEDIATE")  # Formgrader may be saving a mark at this moment
    with book:
        entry = _entry(book, plan.name, student)
        if (old := entry.result) and old.submission == result.submission:
            result.set_aside, result.accepted = old.set_aside, old.accepted
        elif old:
            result.set_aside = old.set_aside + _set_aside(book, entry, old, result)
        cells = f"SELECT c.id, c.name, c.type FROM {_CELLS}"
        for cell_id, name, kind in book.execute(cells, {"assignment": plan.name}).fetchall():
            row = uuid4().hex, entry.notebook_id, cell_id
            if kind == "SolutionCell":
                book.execute(
                    "INSERT OR IGNORE INTO comment (id, notebook_id, cell_id) VALUES (?, ?, ?)", row
                )
                continue
            points = auto_points(plan, result, name) if name in result.parts else 0
            book.execute(
                """INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade)
                VALUES (?, ?, ?, ?, ?) ON CONFLICT (cell_id, notebook_id) DO UPDATE SET
                auto_score = excluded.auto_score,
                needs_manual_grade = excluded.auto_score IS NULL AND manual_score IS NULL""",
                (*row, points, points is None),
            )
        store_result(book, entry, result)


def store_result(book: sqlite3.Connection, entry: Entry, result: Result) -> None:
    flagged = bool(set(result.concerns) - set(result.accepted))
    where = entry.notebook_id
    book.execute("REPLACE INTO refcell_result VALUES (?, ?)", (where, result.model_dump_json()))
    book.execute("UPDATE submitted_notebook SET flagged = ? WHERE id = ?", (flagged, where))


def _entry(book: sqlite3.Connection, assignment: str, student: str) -> Entry:
    new = {"assignment": assignment, "student": student, "id": uuid4().hex}
    book.execute("INSERT OR IGNORE INTO student (id) VALUES (:student)", new)
    book.execute(
        """INSERT OR IGNORE INTO submitted_assignment (id, assignment_id, student_id)
        SELECT :id, id, :student FROM assignment WHERE name = :assignment""",
        new,
    )
    book.execute(
        """INSERT OR IGNORE INTO submitted_notebook (id, assignment_id, notebook_id, flagged)
        SELECT :id, s.id, b.id, 0 FROM assignment a JOIN notebook b ON b.assignment_id = a.id
        JOIN submitted_assignment s ON s.assignment_id = a.id AND s.student_id = :student
        WHERE a.name = :assignment""",
        new,
    )
    return read_entries(book, assignment, student)[student]


def _set_aside(book: sqlite3.Connection, entry: Entry, old: Result, new: Result) -> list[str]:
    """Takes a marker's marks off the parts that have been resubmitted, and says what they were."""
    notes = []
    marks: dict[str, dict[str, Any]] = {
        "mark": entry.manual,
        "extra credit": entry.extra,
        "comment": entry.comments,
    }
    everything = old.failure or old.student != new.student
    for part in sorted(entry.manual.keys() | entry.extra.keys() | entry.comments.keys()):
        known = part in old.parts and part in new.parts
        if not known or not everything and old.parts[part].work == new.parts[part].work:
            continue
        was = ", ".join(f"{name} {given[part]!r}" for name, given in marks.items() if part in given)
        notes.append(f"`{part}` was resubmitted after marking, so this was set aside: {was}.")
        row = "notebook_id = ? AND cell_id IN (SELECT id FROM base_cell WHERE name = ?)"
        where = entry.notebook_id, part
        book.execute(
            f"UPDATE grade SET manual_score = NULL, extra_credit = NULL WHERE {row}", where
        )
        book.execute(f"UPDATE comment SET manual_comment = NULL WHERE {row}", where)
    return notes


def read_due(book: sqlite3.Connection, assignment: str) -> datetime | None:
    row = book.execute("SELECT duedate FROM assignment WHERE name = ?", (assignment,)).fetchone()
    return read_time(row and row[0])


def save_lateness(
    book: sqlite3.Connection, entry: Entry, submitted_at: datetime | None, penalty: float
) -> None:
    """So that nbgrader's own export and Formgrader agree with ours."""
    book.execute(
        "UPDATE submitted_assignment SET timestamp = ? WHERE id = ?",
        (_stored(submitted_at), entry.submission_id),
    )
    book.execute(
        "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
        (penalty or None, entry.notebook_id),
    )


def read_time(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC) if stored else None


def _stored(moment: datetime | None) -> str | None:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}" if moment else None
