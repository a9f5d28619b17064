"""The store, with what marking by question adds: rubrics, and who has which answer in hand."""

import time
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

from refcell.gradebook.history import Cause
from refcell.gradebook.queries import OF_PART
from refcell.gradebook.rows import TypedMark
from refcell.gradebook.rubric import RUBRIC_JSON, Rubric
from refcell.gradebook.store import GradebookStore
from refcell.grading.outline import Outline

IN_A_FILE = "file"  # the holder of the answers that were split off for other markers


class MarkingStore(GradebookStore):
    def all_or_nothing(self) -> AbstractContextManager[None]:
        """Makes one transaction of several steps. No other program writes in between."""
        return self._transaction()

    def marked_count(self, assignment: str, part: str) -> int:
        """Of the answers that have no automatic points, how many a person has marked."""
        query = f"""SELECT count(*) FROM grade WHERE auto_score IS NULL AND manual_score NOT NULL
            AND {OF_PART}"""
        return int(self._run(query, assignment=assignment, part=part).fetchone()[0])

    def has_unmarked(self, assignment: str, part: str) -> bool:
        query = f"""SELECT 1 FROM grade WHERE auto_score IS NULL AND manual_score IS NULL
            AND {OF_PART}"""
        return bool(self._run(query, assignment=assignment, part=part).fetchone())

    def common_comments(self, assignment: str, part: str, most: int) -> list[str]:
        """The comments on a part, the most used first."""
        query = f"""SELECT manual_comment FROM comment WHERE manual_comment != ''
            AND {OF_PART}
            GROUP BY manual_comment ORDER BY count(*) DESC, manual_comment LIMIT :most"""
        return [text for (text,) in self._run(query, assignment=assignment, part=part, most=most)]

    # Rubrics

    def save_rubric(
        self, assignment: str, part: str, new: Rubric, cause: Cause, person: str = ""
    ) -> int:
        """Every mark that was given by ticks follows, in each attempt. Returns how many changed."""
        changed = 0
        with self._transaction(), self._because(cause, person):
            old = self.rubrics(assignment).get(part)
            out_of = self.registered_points(assignment).get(part, 0)
            for student, stored in self.submissions(assignment).items() if old else ():
                follow = partial(_following, old or Rubric(), new, part)
                if (typed := follow(stored.typed, out_of)) != stored.typed:
                    self._write_mark(assignment, student, part, typed[part])
                    changed += typed[part].points != stored.typed[part].points
                others = [
                    replace(each, typed=follow(each.typed, each.out_of.get(part, out_of)))
                    for each in stored.others
                ]
                if others != stored.others:
                    self._write_submission(assignment, student, replace(stored, others=others))
            self._run(
                "REPLACE INTO refcell_rubric VALUES (:assignment, :part, :rubric)",
                assignment=assignment,
                part=part,
                rubric=RUBRIC_JSON.dump_json(new).decode(),
            )
        return changed

    def follow_declared_rubrics(self, assignment: str, outline: Outline) -> None:
        """Takes in any change to the `rubric` lines in solutions/."""
        for part, each in outline.parts.items():
            if self.rubrics(assignment).get(part, Rubric()).declared != tuple(each.rubric):
                with self._transaction():
                    rubric = self.rubrics(assignment).get(part, Rubric()).following(each.rubric)
                    self.save_rubric(assignment, part, rubric, Cause.DECLARED_RUBRIC)

    # Claims

    def holders(self, assignment: str, part: str) -> dict[str, str]:
        """By student, who has their answer in hand."""
        query = """SELECT student, holder FROM refcell_claim
            WHERE assignment = :assignment AND part = :part AND coalesce(until > :now, 1)"""
        return dict(self._run(query, assignment=assignment, part=part, now=time.time()))

    def hold(
        self, holder: str, assignment: str, part: str, students: Iterable[str], until: float | None
    ) -> None:
        """Makes these the only answers to the part that `holder` has in hand, until that time."""
        run = partial(self._run, holder=holder, assignment=assignment, part=part, until=until)
        with self._transaction():
            run(
                """DELETE FROM refcell_claim WHERE assignment = :assignment AND part = :part
                AND (holder = :holder OR until < :now)""",
                now=time.time(),
            )
            for student in students:
                run(
                    """REPLACE INTO refcell_claim
                    VALUES (:assignment, :part, :student, :holder, :until)""",
                    student=student,
                )


def _following(
    old: Rubric, new: Rubric, part: str, typed: Mapping[str, TypedMark], out_of: float
) -> dict[str, TypedMark]:
    """A student's marks under the new rubric. Ticks that had been overruled are dropped."""
    mark = typed.get(part)
    if not mark or not mark.ticks:
        return dict(typed)
    if old.explains(mark.ticks, mark.points, out_of):
        return {**typed, part: mark._replace(points=new.points(mark.ticks, out_of))}
    return {**typed, part: mark._replace(ticks=None)}
