"""The gradebook's file: opening it, its format, its backups and its transactions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Self

from refcell.errors import RefcellError
from refcell.formats import refuse_newer
from refcell.gradebook import schema
from refcell.gradebook.history import Cause
from refcell.grading.result import RESULT_FORMAT


class Database:
    """One connection. Formgrader may be using the same file at the same time."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self._path, self._db = path, connection

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator[Self]:
        """A gradebook in an earlier format is backed up and upgraded. A newer one is refused."""
        if not path.exists():
            raise RefcellError(f"{path} is missing. Restore it, or release again.")
        try:
            with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
                store = cls(path, connection)
                store._upgrade_tables()
                yield store
        except sqlite3.DatabaseError as error:
            raise RefcellError(f"{path}: {error}") from error

    def back_up(self) -> None:
        """Saves a copy beside the gradebook, as gradebook-before-DATE.db."""
        name = f"gradebook-before-{datetime.now():%Y%m%d-%H%M%S-%f}.db"
        self.copy_to(self._path.with_name(name))

    def copy_to(self, path: Path) -> None:
        with closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)

    def _upgrade_tables(self) -> None:
        found = self._format()
        refuse_newer(found, schema.GRADEBOOK_FORMAT, self._path)
        has_results = self._has_table("refcell_result")
        if has_results:
            query = "SELECT max(json_extract(result, '$.format')) FROM refcell_result"
            refuse_newer(self._run(query).fetchone()[0] or 1, RESULT_FORMAT, self._path)
        if found < schema.GRADEBOOK_FORMAT:
            if has_results:
                self.back_up()
            with self._transaction():
                if self._format() == found:  # or another command has just upgraded it
                    for statement in schema.additions():
                        self._db.execute(statement)
        # A gradebook that cannot be written to can still be looked at.
        is_writable = all(os.access(it, os.W_OK) for it in (self._path, self._path.parent))
        if is_writable and not self._has_table(schema.STUDENT_TRIGGER):
            with self._transaction():
                for statement in schema.FORGETTING_STUDENTS:
                    self._db.execute(statement)

    def _format(self) -> int:
        if not self._has_table("refcell_format"):
            return 1
        return int(self._run("SELECT format FROM refcell_format").fetchone()[0])

    def _has_table(self, name: str) -> bool:
        return bool(
            self._run("SELECT 1 FROM sqlite_master WHERE name = :name", name=name).fetchall()
        )

    def _run(self, query: str, /, **values: object) -> sqlite3.Cursor:
        return self._db.execute(query, values)

    @contextmanager
    def _transaction(self, writing: bool = True) -> Iterator[None]:
        """All or nothing. One that is begun inside another is part of it."""
        if self._db.in_transaction:
            yield
            return
        self._db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        with self._db:
            yield

    @contextmanager
    def _because(self, cause: Cause, person: str = "", reason: str = "") -> Iterator[None]:
        """Within a transaction, tells the history's triggers why marks are changing."""
        author = cause.value, person, reason
        self._db.execute("INSERT INTO refcell_author VALUES (?, ?, ?)", author)
        yield
        self._db.execute("DELETE FROM refcell_author")
