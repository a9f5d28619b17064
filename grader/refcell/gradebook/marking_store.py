"""Adds the queries that the marking desk needs: how many answers are marked, the most used
comments, and which marker has reserved which answer.
"""

import time
from collections.abc import Iterable
from functools import partial

from refcell.gradebook.queries import OF_PART
from refcell.gradebook.store import GradebookStore

IN_A_FILE = "file"  # the holder of the answers that were split off for other markers


class MarkingStore(GradebookStore):
    def marked_count(self, assignment: str, part: str) -> int:
        """Counts the answers that have no automatic points and that a person has marked."""
        query = f"""SELECT count(*) FROM grade WHERE auto_score IS NULL AND manual_score NOT NULL
            AND {OF_PART}"""
        return int(self._run(query, assignment=assignment, part=part).fetchone()[0])

    def has_unmarked(self, assignment: str, part: str) -> bool:
        query = f"""SELECT 1 FROM grade WHERE auto_score IS NULL AND manual_score IS NULL
            AND {OF_PART}"""
        return bool(self._run(query, assignment=assignment, part=part).fetchone())

    def common_comments(self, assignment: str, part: str, most: int) -> list[str]:
        """Returns the comments on a part, with the most used first."""
        query = f"""SELECT manual_comment FROM comment WHERE manual_comment != ''
            AND {OF_PART}
            GROUP BY manual_comment ORDER BY count(*) DESC, manual_comment LIMIT :most"""
        return [text for (text,) in self._run(query, assignment=assignment, part=part, most=most)]

    def holders(self, assignment: str, part: str, with_lapsed: bool = False) -> dict[str, str]:
        """Maps each student whose answer to the part is reserved to the marker who reserved it, or
        to "file" if it was split off for another marker. `with_lapsed` includes expired
        reservations.
        """
        query = """SELECT student, holder FROM refcell_claim
            WHERE assignment = :assignment AND part = :part AND coalesce(until > :now, 1)"""
        now = 0 if with_lapsed else time.time()
        return dict(self._run(query, assignment=assignment, part=part, now=now))

    def hold(
        self, holder: str, assignment: str, part: str, students: Iterable[str], until: float | None
    ) -> None:
        """Reserves these students' answers to the part for the marker `holder`, in place of that
        marker's earlier reservations on the part. `until` is when they expire, as `time.time()`
        counts, or None for never.
        """
        run = partial(self._run, holder=holder, assignment=assignment, part=part, until=until)
        with self.transaction():
            run(
                """DELETE FROM refcell_claim WHERE assignment = :assignment AND part = :part
                AND holder = :holder"""
            )
            for student in students:
                run(
                    """REPLACE INTO refcell_claim
                    VALUES (:assignment, :part, :student, :holder, :until)""",
                    student=student,
                )
