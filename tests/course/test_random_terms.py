"""Seeded random terms, played on a real course and on the model in term_model.py side by side."""

import csv
import io
import random
import re
import statistics
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import pytest

from courses import TINY, by_id, edit_solutions, exported, grades_now, right_notebook, sql
from lms_files import SAM, ZOE, handed_in, saved
from refcell.course.batch.grade import grade
from refcell.course.deciding.accept import accept
from refcell.course.deciding.choice import attempts_of, choose
from refcell.course.deciding.late_entries import Entry, enter
from refcell.course.folder import Course
from refcell.course.submissions.collect import collect
from refcell.course.submissions.roster import import_roster
from refcell.gradebook.decisions import Author
from refcell.gradebook.rows import TypedMark
from refcell.notebook.template import dumps
from refcell.reports.report import write_report
from term_model import BROKEN, CODE, NOTEBOOKS, Attempt, Student, Work

pytestmark = [pytest.mark.xdist_group("terms"), pytest.mark.usefixtures("stored_runs")]
TERMS, THOROUGH_TERMS, STEPS = 4, 300, 24
DUE = datetime(2020, 10, 31, 23, 59)  # New York's clocks go back the next night
TIMES = [
    DUE + timedelta(hours=hours, seconds=20) for hours in (-40, -9, -3, 0, 0.5, 7, 23.5, 24, 30, 80)
]
ZONES = ["America/New_York", "Asia/Tokyo", "Europe/London"]


def pytest_generate_tests(metafunc):
    thorough = metafunc.config.getoption("thorough")
    metafunc.parametrize("seed", range(THOROUGH_TERMS if thorough else TERMS))


class Term:
    """Each action does one thing to the course and to the model, or returns False if it cannot."""

    def __init__(self, course, seed):
        self.root, self.random = course.root, random.Random(seed)
        self.is_canvas, self.due_is_in_utc = seed % 3 == 2, seed % 2
        self.key, self.next_mark = "mean", 0
        self.students = {SAM: Student(), ZOE: Student()}
        self.downloads = {who: [] for who in self.students}
        self.clock = dict.fromkeys(self.students, -1)  # an index into TIMES
        self.content = cache(self.content)
        self.change_zone(SAM, None)
        rows = "".join(f"{who.login},{who.login},{who.number}\n" for who in self.students)
        roster = saved(self.root.parent / "roster.csv", f"id,username,lms_user_id\n{rows}")
        import_roster(self.course, roster)

    @property
    def course(self):
        return Course(self.root)

    @property
    def due(self):
        """On the course's clocks."""
        local = DUE.replace(tzinfo=UTC).astimezone(ZoneInfo(self.zone)).replace(tzinfo=None)
        return local if self.due_is_in_utc else DUE

    def content(self, who, work):
        answers = {"mean_heart": CODE.get(work.mean_heart), "explanation": work.explanation}
        return "{" if work == BROKEN else dumps(right_notebook(self.course, who.login, **answers))

    def new_work(self, student):
        used = [each.work for each in student.attempts]
        return self.random.choice([each for each in NOTEBOOKS if each not in used])

    def collect(self, files):
        assert not collect(self.course, TINY, saved(self.root.parent / "in.zip", files)).unplaced

    def submit(self, who, student):
        self.clock[who] += self.random.randint(1, 4)
        if self.clock[who] >= len(TIMES) or len(student.attempts) > 5:
            return False
        work, time = self.new_work(student), TIMES[self.clock[who]]
        if self.is_canvas:
            late = "_LATE" * (time > DUE)
            files = {
                f"x{late}_{who.number}_{100 + self.clock[who]}_a.ipynb": self.content(who, work)
            }
            student.submit(Attempt(work, marked_late=bool(late)))
        else:
            files = handed_in("blackboard", who, self.content(who, work), time=time)
            student.submit(Attempt(work, time))
        self.downloads[who].append(files)
        self.collect(files)

    def collect_again(self, who, student):
        self.collect(self.random.choice(self.downloads[who]))

    def email(self, who, student):
        if len(student.attempts) > 5:
            return False
        student.email(self.new_work(student))
        self.collect({f"{who.login}.ipynb": self.content(who, student.counts.work)})

    def grade(self, who, student):
        grade(self.course, TINY)
        for each in self.students.values():
            each.grade(self.key)

    def mark(self, who, student):
        if not student.graded:
            return False
        part = self.random.choice(Work._fields)
        self.next_mark += 1  # no two are alike, so none can pass for another
        student.mark(part, self.next_mark / 100)
        with self.course.open_gradebook() as book:
            book.save_mark(
                TINY, who.login, part, TypedMark(self.next_mark / 100), Author("simulated")
            )

    def accept(self, who, student):
        if student.is_pending(self.key) or not student.has_doubts(self.key, self.due):
            return False
        student.accept(self.due)
        accept(self.course, TINY, [who.login])

    def correct_key(self, who, student):
        old, self.key = self.key, "median" if self.key == "mean" else "mean"
        edit_solutions(self.course, f".{old}()", f".{self.key}()")

    def change_zone(self, who, student):
        self.zone = self.random.choice(ZONES)
        (self.root / "refcell.toml").write_text(
            f'course = "tiny-course"\ntimezone = "{self.zone}"\n[assignments.{TINY}]\n'
            f"late_percent_per_day = 10\ndue = {DUE}{'Z' * self.due_is_in_utc}"
        )

    def choose(self, who, student):
        number = self.random.randint(1, len(student.attempts))
        student.choose(number)
        choose(self.course, TINY, who.login, number)

    def enter_lateness(self, who, student):
        days, waived = self.random.choice([(0, False), (2, False), (None, True), (None, False)])
        student.counts.waived = waived
        if not waived:
            student.counts.days, student.counts.let_pass = days, False
        enter(self.course, TINY, [Entry(who.login, days=days, waived=waived)], force=True)

    def check_grades(self):
        grades = by_id(grades_now(self.course))
        for who, student in self.students.items():
            found = grades[who.login]
            assert bool(found.reviews) == student.has_doubts(self.key, self.due), found.notes
            assert found.score == student.score(self.key, self.due), found.notes

    def check_nothing_is_lost(self):
        for who, student in self.students.items():
            kept = attempts_of(self.course, TINY, who.login).attempts
            for found, attempt in zip(kept, student.attempts, strict=True):
                (notebook,) = found.folder.glob("*.ipynb")
                assert notebook.read_text() == self.content(who, attempt.work)
                assert found.counts == (attempt is student.counts)
                assert found.late.penalty == pytest.approx(attempt.penalty(self.due))
            shown = {
                (each.work.answer(part), found.grade.marks[part].points)
                for found, each in zip(kept, student.attempts, strict=True)
                for part in found.typed
            }
            assert shown == {(answer, mark.points) for answer, mark in student.marks.items()}

    def check_agreement(self):
        scores = {who.login: each.score(self.key, self.due) for who, each in self.students.items()}
        rows = csv.DictReader(io.StringIO(exported(self.course).decode("utf-8-sig")))
        assert {x["student_id"]: float(x["score"]) if x["score"] else None for x in rows} == scores
        in_gradebook = sql(
            self.course,
            """SELECT s.student_id, max(0, round(total(coalesce(g.manual_score, g.auto_score))
                - coalesce(n.late_submission_penalty, 0), 4))
            FROM grade g JOIN submitted_notebook n ON n.id = g.notebook_id
            JOIN submitted_assignment s ON s.id = n.assignment_id GROUP BY n.id""",
        )
        assert {each for each in scores.items() if each[1] is not None} <= set(in_gradebook)
        if None not in scores.values():
            mean = re.search(r"The mean is ([\d.]*\d)", write_report(self.course, TINY).read_text())
            assert float(mean[1]) == pytest.approx(statistics.fmean(scores.values()), abs=0.0051)

    def finish(self, who, student):
        while self.accept(who, student) is not False:
            self.check_grades()
        if student.score(self.key, self.due) is None:
            student.mark("explanation", 2)
            with self.course.open_gradebook() as book:
                book.save_mark(TINY, who.login, "explanation", TypedMark(2), Author("simulated"))


ACTIONS = {
    **{Term.grade: 6, Term.mark: 7, Term.accept: 4, Term.submit: 4, Term.email: 2},
    **{Term.choose: 2, Term.correct_key: 1.5, Term.change_zone: 1, Term.enter_lateness: 1},
    Term.collect_again: 1,
}


def test_a_term_follows_the_rules(course, seed):
    term = Term(course, seed)
    students = list(term.students.items())
    for each in students:
        term.submit(*each)
    for _ in range(STEPS):
        (action,) = term.random.choices(list(ACTIONS), list(ACTIONS.values()))
        (each,) = term.random.choices(students, [3, 1])
        if action(term, *each) is not False:
            print(action.__name__, each[0].login, each[1].counts)  # shown if the term fails
            term.check_grades()
    term.grade(*students[0])
    term.check_agreement()
    for each in students:
        term.finish(*each)
    term.check_agreement()
    term.check_nothing_is_lost()
