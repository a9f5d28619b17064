"""Reads and writes nbgrader's SQLite gradebook. Every change is one transaction.

nbgrader's own classes take seconds to import and commit after every cell, so these are plain
queries on its tables.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from math import isfinite
from typing import Any
from uuid import uuid4

from pydantic import TypeAdapter

from refcell.errors import RefcellError, unknown
from refcell.gradebook import schema
from refcell.gradebook.carrying import with_result
from refcell.gradebook.database import Database
from refcell.gradebook.history import Cause, MarkChange, ScoreChange, score_changes, why_regraded
from refcell.gradebook.queries import CELLS, NOTEBOOK, NOTEBOOKS, OF_PART, OF_STUDENT, SUBMISSIONS
from refcell.gradebook.rows import Attempt, StoredSubmission, StudentRow, TypedMark
from refcell.gradebook.rubric import RUBRIC_JSON, Rubric, Ticks
from refcell.grading.acceptance import unaccepted
from refcell.grading.outline import Outline
from refcell.grading.result import Result
from refcell.wording.message import Message

_LAST_CELL = "ready-cell", 0  # it is graded so that Validate runs it, and is no part
_MESSAGES = TypeAdapter(list[Message])
_DOUBTS = TypeAdapter(dict[str, Message])
_ATTEMPTS = TypeAdapter(list[Attempt])
_TICKS = TypeAdapter(Ticks)
# SQLAlchemy keeps an interval in SQLite as that long after this moment.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class GradebookStore(Database):
    """The students, their results and marks, and the history of every mark."""

    # Students

    def students(self, only: str | None = None) -> dict[str, StudentRow]:
        query = "SELECT id, first_name, last_name, email, lms_user_id FROM student"
        rows = self._run(query + (" WHERE id = :id" if only else ""), id=only)
        return {row[0]: StudentRow(*[value or "" for value in row]) for row in rows}

    def save_students(self, students: Iterable[StudentRow], remove: Iterable[str] = ()) -> None:
        """Adds or updates `students`, and removes those in `remove` who have no submission."""
        with self._transaction():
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

    # An assignment's due date, parts and points

    def due(self, assignment: str) -> datetime | None:
        """The due date that was set through nbgrader."""
        row = self._db.execute("SELECT duedate FROM assignment WHERE name = ?", [assignment])
        return next((_read_time(due) for (due,) in row if due), None)

    def registered_points(self, assignment: str) -> dict[str, float]:
        """What Formgrader takes each part to be out of."""
        query = f"""SELECT c.name, g.max_score FROM {CELLS} JOIN (
            SELECT id, max_score FROM grade_cells UNION ALL SELECT id, max_score FROM task_cells
            ) g ON g.id = c.id"""
        return dict(row for row in self._run(query, assignment=assignment) if row != _LAST_CELL)

    def set_points(self, assignment: str, points: Mapping[str, float]) -> None:
        """Fits the marks to these parts and points, after a backup if any could be lost.

        Marks on other parts are deleted. A typed mark keeps its share of a part's points, but a
        share of 0 points is unknown, so that part is to be marked again.
        """
        run = partial(self._run, assignment=assignment)
        scales = "SELECT part, points FROM refcell_scale WHERE assignment = :assignment"
        dropped = self.registered_points(assignment).keys() - points.keys()
        zeroed = any(old and points.get(part) == 0 for part, old in run(scales).fetchall())
        if (dropped or zeroed) and run(f"SELECT 1 FROM {SUBMISSIONS}").fetchone():
            self.back_up()
        with self._transaction():
            scale = dict(run(scales))
            with self._because(Cause.DROPPED):
                for part in dropped:
                    run(f"DELETE FROM grade WHERE {OF_PART}", part=part)
                    run(f"DELETE FROM comment WHERE {OF_PART}", part=part)
            with self._because(Cause.RESCALED):
                for part, new in points.items():
                    if (old := scale.get(part, new)) != new:
                        run(
                            f"""UPDATE grade SET manual_score = round(manual_score * :factor, 6)
                            WHERE {OF_PART}""",
                            part=part,
                            factor=new / old if old else None,
                        )
                    query = "REPLACE INTO refcell_scale VALUES (:assignment, :part, :points)"
                    run(query, part=part, points=new)

    # Submissions and marks

    def submissions(self, assignment: str, only: str | None = None) -> dict[str, StoredSubmission]:
        """By student: everyone who has one, or just the student `only`."""
        whose = "AND s.student_id = :student" if only else ""
        run = partial(self._run, assignment=assignment, student=only)
        with self._transaction(writing=False):
            rubrics = self.rubrics(assignment)
            found = {
                student: StoredSubmission(
                    result=Result.model_validate_json(result) if result else None,
                    accepted=_MESSAGES.validate_json(accepted or "[]"),
                    set_aside=_MESSAGES.validate_json(set_aside or "[]"),
                    extension=(_read_time(extension) if extension else _EPOCH) - _EPOCH,
                    doubts=_DOUBTS.validate_json(doubts or "{}"),
                    others=_ATTEMPTS.validate_json(others or "[]"),
                    format_1_files=files or "",
                    rubrics=rubrics,
                )
                for student, extension, result, accepted, set_aside, doubts, others, files in run(
                    f"""SELECT s.student_id, s.extension, r.result, r.accepted, r.set_aside,
                    r.doubts, r.others, r.format_1_files
                    FROM {SUBMISSIONS} {whose}
                    LEFT JOIN refcell_result r ON r.notebook_id = n.id"""
                )
            }
            names = dict(run(f"SELECT c.id, c.name FROM {CELLS}"))
            for field in TypedMark._fields:
                table, column = schema.MARK_COLUMNS[field]
                for student, cell, value in run(
                    f"""SELECT s.student_id, t.cell_id, t.{column} FROM {NOTEBOOKS} {whose}
                    JOIN {table} t ON t.notebook_id = n.id JOIN base_cell c ON c.id = t.cell_id
                    WHERE t.{column} != ''"""
                ):
                    typed, part = found[student].typed, names[cell]
                    read: Any = _TICKS.validate_json(value) if field == "ticks" else value
                    typed[part] = typed.get(part, TypedMark())._replace(**{field: read})
        return found

    def rubrics(self, assignment: str) -> dict[str, Rubric]:
        """By part, those that have been saved."""
        query = "SELECT part, rubric FROM refcell_rubric WHERE assignment = :assignment"
        rows = self._run(query, assignment=assignment)
        return {part: RUBRIC_JSON.validate_json(rubric) for part, rubric in rows}

    def notebook_ids(self, assignment: str) -> dict[str, str]:
        """By student, the id that their graded notebook drew its numbers for, if one was read."""
        query = f"""SELECT s.student_id, r.typed_id FROM {SUBMISSIONS}
            JOIN (SELECT notebook_id, json_extract(result, '$.student') AS typed_id,
                json_array_length(result, '$.failures') AS failures FROM refcell_result) r
            ON r.notebook_id = n.id WHERE NOT coalesce(r.failures, 0)"""
        return dict(self._run(query, assignment=assignment))

    def former_ids(self, assignment: str) -> list[tuple[str, str]]:
        """Each student with each other id under which their notebook's answers were checked."""
        query = f"""SELECT s.student_id, f.former_id FROM {SUBMISSIONS}
            JOIN (SELECT notebook_id, former.value AS former_id
                FROM refcell_result, json_each(result, '$.former_ids') former) f
            ON f.notebook_id = n.id"""
        return list(self._run(query, assignment=assignment))

    def graded_before(self, assignment: str) -> list[str]:
        """The assignments whose grading began before this one's did, in that order."""
        query = """SELECT a.name FROM assignment a JOIN submitted_assignment s
            ON s.assignment_id = a.id GROUP BY a.name ORDER BY min(s.rowid)"""
        names = [name for (name,) in self._run(query)]
        return names[: names.index(assignment)] if assignment in names else names

    def save_result(self, assignment: str, student: str, result: Result, outline: Outline) -> None:
        """Enters the grader's result and points. carrying.py has the rules for typed marks."""
        run = partial(self._run, assignment=assignment, student=student)
        with self._transaction():
            self._add_submission(assignment, student)
            before = self.submissions(assignment, student)[student]
            after = with_result(before, result, outline)
            query = f"""SELECT n.id, c.id, c.name, c.type FROM {NOTEBOOKS}
                AND s.student_id = :student JOIN {CELLS} ON c.notebook_id = n.notebook_id"""
            for notebook, cell, name, kind in run(query).fetchall():
                row = uuid4().hex, notebook, cell
                if kind != "GradeCell":
                    self._db.execute(
                        "INSERT OR IGNORE INTO comment (id, notebook_id, cell_id) VALUES (?, ?, ?)",
                        row,
                    )
                if kind == "SolutionCell":
                    continue
                if name in result.parts:
                    points = result.parts[name].points(outline.parts[name].points)
                    self._write_automatic(row, points, why_regraded(name, before.result, result))
                else:  # the last cell, which is worth nothing
                    self._write_automatic(row, 0, Cause.GRADED)
            for part in result.parts:
                if (mark := after.typed.get(part)) != before.typed.get(part):
                    with self._because(Cause.RESTORED if mark else Cause.SET_ASIDE):
                        self._write_mark(assignment, student, part, mark or TypedMark())
            self._write_submission(assignment, student, after)

    def save_mark(
        self, assignment: str, student: str, part: str, mark: TypedMark, person: str, why: str = ""
    ) -> None:
        """Replaces what is typed for a part, in a person's name. `TypedMark()` clears it."""
        with self._transaction():
            result = self._graded(assignment, student)[1]
            out_of = self.registered_points(assignment)
            if part not in out_of.keys() & result.parts.keys():
                raise unknown(f"graded part of {assignment} called", part, out_of)
            if mark.points is not None and not 0 <= mark.points <= out_of[part]:
                raise RefcellError(f"{part} is out of {out_of[part]:g}, so not {mark.points:g}.")
            if mark.extra_credit is not None and not isfinite(mark.extra_credit):
                raise RefcellError(f"Extra credit is a number of points, not {mark.extra_credit}.")
            with self._because(Cause.TYPED, person, why):
                self._write_mark(assignment, student, part, mark)

    def accept(self, assignment: str, reasons: Mapping[str, list[Message]]) -> None:
        """Records that a person has dealt with these reasons for review, given by student."""
        with self._transaction():
            for student, more in reasons.items():
                stored = self._graded(assignment, student)[0]
                # A doubt about a mark is ended, so that the same one can be raised again.
                ended = [each for each in more if each.code.startswith("mark.")]
                accepted = [*stored.accepted, *(each for each in more if each not in ended)]
                parts = {each.values["part"] for each in ended}
                doubts = {part: each for part, each in stored.doubts.items() if part not in parts}
                stored = replace(stored, accepted=accepted, doubts=doubts)
                self._write_submission(assignment, student, stored)

    def reopen(self, assignment: str, student: str, reason: Message) -> None:
        """Undoes `accept` for one reason."""
        with self._transaction():
            stored = self._graded(assignment, student)[0]
            stored = replace(stored, accepted=unaccepted(stored.accepted, [reason]))
            if reason.code.startswith("mark."):
                stored = replace(stored, doubts=stored.doubts | {reason.values["part"]: reason})
            self._write_submission(assignment, student, stored)

    def late_penalties(self, assignment: str) -> dict[str, float]:
        """By student, the penalty that `save_lateness` last entered."""
        query = f"""SELECT s.student_id, total(n.late_submission_penalty) FROM {NOTEBOOKS}
            GROUP BY s.student_id"""
        return dict(self._run(query, assignment=assignment))

    def save_lateness(
        self, assignment: str, lateness: Iterable[tuple[str, datetime | None, float]]
    ) -> None:
        """Copies each student's time and penalty to where Formgrader and nbgrader read them."""
        with self._transaction():
            penalties = self.late_penalties(assignment)
            for student, submitted_at, penalty in lateness:
                run = partial(self._run, assignment=assignment, student=student)
                run(
                    f"""UPDATE submitted_assignment SET timestamp = :time WHERE id =
                    (SELECT s.id FROM {SUBMISSIONS} AND s.student_id = :student)""",
                    time=submitted_at and f"{submitted_at.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}",
                )
                if penalty != penalties.get(student):  # nbgrader adds up those of the notebooks
                    run(
                        f"""UPDATE submitted_notebook SET late_submission_penalty =
                        CASE id WHEN {NOTEBOOK} THEN :penalty END WHERE assignment_id =
                        (SELECT s.id FROM {SUBMISSIONS} AND s.student_id = :student)""",
                        penalty=penalty or None,
                    )

    def save_flags(self, assignment: str, waiting: Mapping[str, bool]) -> None:
        """Raises Formgrader's flag for each student who is waiting for a person.

        It is lowered for the others, unless a marker raised it.
        """
        ours = "SELECT notebook_id FROM refcell_flag"
        query = f"SELECT s.student_id, n.id, n.flagged, n.id IN ({ours}) FROM {NOTEBOOKS}"
        flag = "UPDATE submitted_notebook SET flagged = :raised WHERE id = :id"
        with self._transaction():
            for student, id, raised, by_us in self._run(query, assignment=assignment).fetchall():
                if waiting.get(student) and not raised:
                    self._run(flag, id=id, raised=True)
                    self._run("REPLACE INTO refcell_flag VALUES (:id)", id=id)
                elif student in waiting and not waiting[student] and by_us:
                    self._run(flag, id=id, raised=False)

    # History

    def history(self, assignment: str, only: str | None = None, after: int = 0) -> list[MarkChange]:
        """The changes to marks, oldest first: everyone's, or the student `only`'s.

        With `after`, just the entries whose number is larger.
        """
        rows = self._run(
            f"""SELECT number, time, student, part, field, old_value, new_value, cause, person,
            reason
            FROM refcell_history WHERE assignment = :assignment AND number > :after
            {"AND student = :student" if only else ""} ORDER BY number""",
            assignment=assignment,
            student=only,
            after=after,
        )
        return [
            MarkChange(number, _read_time(time), student, part, field, old, new, Cause(why), *who)
            for number, time, student, part, field, old, new, why, *who in rows
        ]

    def unreported_changes(self, assignment: str, only: str | None = None) -> list[ScoreChange]:
        """The scores that regrading has changed since `note_reported` was last called."""
        run = partial(self._run, assignment=assignment)

        def values_now(student: str, part: str) -> dict[str, Any]:
            row = run(
                f"""SELECT auto_score, manual_score, extra_credit FROM grade
                WHERE {OF_STUDENT} AND {OF_PART}""",
                student=student,
                part=part,
            ).fetchone()
            return dict(zip(schema.MARK_COLUMNS, row or (), strict=False))

        last = run("SELECT number FROM refcell_reported WHERE assignment = :assignment").fetchone()
        history = self.history(assignment, only, after=last[0] if last else 0)
        return list(score_changes(history, values_now))

    def note_reported(self, assignment: str) -> None:
        self._run(
            """REPLACE INTO refcell_reported
            SELECT :assignment, coalesce(max(number), 0) FROM refcell_history""",
            assignment=assignment,
        )

    # Formats

    def upgrade_results(self, assignment: str, convert: Callable[[str], StoredSubmission]) -> None:
        """Passes the JSON of each result in format 1 through `convert`, and stores all or none."""
        in_format_1 = "FROM refcell_result WHERE json_extract(result, '$.format') = 1"
        if not self._run(f"SELECT 1 {in_format_1}").fetchone():  # an index answers this at once
            return
        query = f"""SELECT s.student_id, r.result FROM {SUBMISSIONS}
            JOIN (SELECT * {in_format_1}) r ON r.notebook_id = n.id"""
        run = partial(self._run, query, assignment=assignment)
        # Converting is slow at first, so it is done before Formgrader has to wait for the lock.
        if converted := {text: convert(text) for _, text in run().fetchall()}:
            with self._transaction():
                for student, text in run().fetchall():
                    stored = converted[text]
                    self._write_submission(assignment, student, stored)
                    if stored.result and unaccepted(stored.result.concerns, stored.accepted):
                        ours = (
                            f"REPLACE INTO refcell_flag VALUES ({NOTEBOOK})"  # format 1 raised it
                        )
                        self._run(ours, assignment=assignment, student=student)

    # Steps that the methods above share

    def _graded(self, assignment: str, student: str) -> tuple[StoredSubmission, Result]:
        stored = self.submissions(assignment, student).get(student)
        if not stored or not stored.result:
            raise RefcellError(f"{student} has no graded submission of {assignment}.")
        return stored, stored.result

    def _add_submission(self, assignment: str, student: str) -> None:
        run = partial(self._run, assignment=assignment, student=student)
        run("INSERT OR IGNORE INTO student (id) VALUES (:student)")
        run(
            """INSERT OR IGNORE INTO submitted_assignment (id, assignment_id, student_id)
            SELECT lower(hex(randomblob(16))), id, :student FROM assignment
            WHERE name = :assignment"""
        )
        run(
            """INSERT OR IGNORE INTO submitted_notebook (id, assignment_id, notebook_id, flagged)
            SELECT lower(hex(randomblob(16))), s.id, b.id, 0
            FROM assignment a JOIN notebook b ON b.assignment_id = a.id
            JOIN submitted_assignment s ON s.assignment_id = a.id AND s.student_id = :student
            WHERE a.name = :assignment"""
        )

    def _write_automatic(
        self, row: tuple[str, str, str], points: float | None, cause: Cause
    ) -> None:
        with self._because(cause):
            self._db.execute(
                """INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade)
                VALUES (?, ?, ?, ?, ?) ON CONFLICT (cell_id, notebook_id) DO UPDATE SET
                auto_score = excluded.auto_score,
                needs_manual_grade = excluded.auto_score IS NULL AND manual_score IS NULL""",
                (*row, points, points is None),
            )

    def _write_mark(self, assignment: str, student: str, part: str, mark: TypedMark) -> None:
        run = partial(self._run, assignment=assignment, student=student, part=part)
        where = f"{OF_STUDENT} AND {OF_PART}"
        if mark.comment:  # nbgrader keeps no place for one on a test cell
            run(
                f"""INSERT INTO comment (id, notebook_id, cell_id)
                SELECT lower(hex(randomblob(16))), notebook_id, cell_id FROM grade WHERE {where}
                AND NOT EXISTS (SELECT 1 FROM comment WHERE {where})"""
            )
        run(
            f"""UPDATE grade SET manual_score = :points, extra_credit = :extra_credit,
            needs_manual_grade = auto_score IS NULL AND :points IS NULL WHERE {where}""",
            points=mark.points,
            extra_credit=mark.extra_credit,
        )
        run(f"UPDATE comment SET manual_comment = :text WHERE {where}", text=mark.comment or None)
        run(
            f"""INSERT INTO refcell_ticks SELECT notebook_id, cell_id, :ticks FROM grade
            WHERE {where} ON CONFLICT (notebook_id, cell_id)
            DO UPDATE SET ticks = excluded.ticks""",
            ticks=mark.ticks and _TICKS.dump_json(mark.ticks).decode(),
        )

    def _write_submission(self, assignment: str, student: str, stored: StoredSubmission) -> None:
        assert stored.result
        run = partial(self._run, assignment=assignment, student=student)
        run(
            f"""REPLACE INTO refcell_result
            VALUES ({NOTEBOOK}, :result, :accepted, :set_aside, :doubts, :others, :files)""",
            result=stored.result.model_dump_json(),
            accepted=_MESSAGES.dump_json(stored.accepted).decode(),
            set_aside=_MESSAGES.dump_json(stored.set_aside).decode(),
            doubts=_DOUBTS.dump_json(stored.doubts).decode(),
            others=_ATTEMPTS.dump_json(stored.others).decode(),
            files=stored.format_1_files,
        )


def _read_time(stored: str) -> datetime:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC)
