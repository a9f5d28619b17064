"""The gradebook's table of students."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from refcell.errors import RefcellError
from refcell.gradebook.rows import StudentRow


class GradebookStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator["GradebookStore"]:
        if not path.exists():
            raise RefcellError(f"{path} is missing. Restore it, or release again.")
        try:
            with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
                yield cls(connection)
        except sqlite3.DatabaseError as error:
            raise RefcellError(f"{path}: {error}") from error

    def students(self) -> dict[str, StudentRow]:
        rows = self._db.execute("SELECT id, first_name, last_name, email, lms_user_id FROM student")
        return {row[0]: StudentRow(*(value or "" for value in row)) for row in rows}

    def save_students(self, students: Iterable[StudentRow], remove: Iterable[str] = ()) -> None:
        """Adds or updates `students`, and removes those in `remove` who have no submission."""
        self._db.executemany(
            """INSERT INTO student (id, first_name, last_name, email, lms_user_id)
            VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
            first_name = excluded.first_name, last_name = excluded.last_name,
            email = excluded.email, lms_user_id = excluded.lms_user_id""",
            [[value or None for value in student] for student in students],
        )
        self._db.executemany(
            """DELETE FROM student WHERE id = ?
            AND id NOT IN (SELECT student_id FROM submitted_assignment)""",
            [[student] for student in remove],
        )
