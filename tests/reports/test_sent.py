"""What refcell remembers of exports. Out of 8, `right` and `other` have 7.5 and `median` 6.5."""

import csv
import random

import pytest
from click.testing import CliRunner

from courses import TINY, nbgraders_gradebook
from lms_files import saved
from refcell.cli import main
from refcell.errors import RefcellError
from refcell.lms.systems import system_named
from refcell.reports.export import export
from refcell.reports.sent import Sent

pytestmark = pytest.mark.xdist_group("marked")
STUDENTS = ["right", "other", "median"]


class SimulatedCanvas:
    """A gradebook with one column, out of 16."""

    def __init__(self, course):
        self.course, self.cells = course, dict.fromkeys(STUDENTS, "")
        self.file, self.to = course.root / "lms.csv", course.root / "up.csv"

    def download(self, students=STUDENTS):
        rows = [f"A {who},{STUDENTS.index(who) + 1},{who},A,{self.cells[who]}" for who in students]
        header = "Student,ID,SIS Login ID,Section,HW tiny (1)\n Points Possible,,,,16.00\n"
        saved(self.file, header + "\n".join(rows))
        return self

    def export(self, **options):
        self.result = export(self.course, TINY, self.to, self.file, **options)
        return list(self.written().values())

    def written(self):
        return {row[2]: row[4] for row in csv.reader(self.to.read_text().splitlines()[2:])}

    def upload(self):
        self.cells |= {who: cell and f"{float(cell):.2f}" for who, cell in self.written().items()}
        return self


@pytest.fixture
def lms(marked):
    return SimulatedCanvas(marked)


@pytest.fixture
def uploaded(lms):
    assert lms.download().export() == ["15", "15", "13"]
    return lms.upload()


@pytest.fixture
def refcell(marked, monkeypatch):
    monkeypatch.chdir(marked.root)
    return lambda words: CliRunner().invoke(main, words.split()).output


def mark(course, **points):
    with nbgraders_gradebook(course) as book:
        for student, given in points.items():
            book.find_grade("explanation", TINY, TINY, student).manual_score = given
        book.db.commit()


@pytest.mark.parametrize("typed", ["9.00", "", "B+", "-1"])
def test_a_grade_changed_in_the_lms_stays_through_every_later_export(uploaded, typed):
    uploaded.cells["right"] = typed
    for points, other in [(1.5, "15"), (2, "16"), (0, "12")]:
        mark(uploaded.course, right=points, other=points)
        assert uploaded.download().export() == [typed, other, "13"]
        assert list(uploaded.result.left_alone) == ["right"]
        assert uploaded.result.filled == ["median", "other"]
        uploaded.cells["other"] = other


def test_the_instructor_can_overwrite_one_grade_or_all(uploaded, refcell):
    uploaded.cells |= {"right": "9", "median": "10"}
    command = f"export {TINY} --to up.csv --gradebook {uploaded.download().file.name}"
    said = "right: the gradebook has 9, but refcell exported 15, and still has 15."
    assert said in refcell(command)
    assert "Left with another grade in the LMS (2): median, right" in refcell("status")
    assert "no student 'rihgt'. Did you mean 'right'?" in refcell(
        f"{command} --overwrite-for rihgt"
    )
    assert "right's grade changes from 9 to 15" in refcell(f"{command} --overwrite-for RIGHT")
    assert list(uploaded.written().values()) == ["15", "15", "10"]
    refcell(f"{command} --overwrite")
    assert list(uploaded.written().values()) == ["15", "15", "13"]
    assert "Left with" not in refcell("status")
    assert "give that with --gradebook" in refcell(f"export {TINY} --to a.csv --overwrite")


def test_with_no_memory_only_blank_and_equal_cells_are_taken_for_refcells(lms):
    lms.cells |= {"right": "15.00", "other": "14.00"}
    assert lms.download().export() == ["15", "14.00", "13"]
    assert "has no record of exporting that" in lms.result.left_alone["other"]
    mark(lms.course, right=2, other=2)
    assert lms.upload().download().export() == ["16", "14.00", "13"]


def test_an_export_that_was_never_uploaded_is_not_taken_for_a_change_in_the_lms(uploaded):
    for points, cell in [(2, "16"), (1, "14")]:
        mark(uploaded.course, right=points, other=points)
        assert uploaded.download().export() == [cell, cell, "13"]
    assert "lacks the grades that were exported on" in uploaded.result.notes[0]


def test_a_file_from_before_the_upload_is_filled_in_and_called_old(uploaded):
    mark(uploaded.course, right=2)
    assert uploaded.export() == ["16", "15", "13"]
    assert "download the gradebook again" in uploaded.result.notes[0]
    assert uploaded.download().export() == ["16", "15", "13"]
    uploaded.upload().download().export()
    assert uploaded.result.notes == ["Scores out of 8 are scaled to the column's 16."]


def test_a_grade_put_back_to_an_earlier_export_is_a_change_in_the_lms(uploaded):
    mark(uploaded.course, right=2, other=2)
    uploaded.download().export()
    uploaded.upload().cells["right"] = "15.00"
    assert uploaded.download().export() == ["15.00", "16", "13"]


def test_each_section_may_have_its_own_file(lms):
    for points, cells in [(2, ["16", "16", "14"]), (1, ["14", "14", "12"])]:
        mark(lms.course, right=points, other=points, median=points)
        for section in (STUDENTS[:2], STUDENTS[2:]):
            lms.download(section).export()
            assert not lms.result.left_alone and "lacks" not in lms.result.notes[0]
            lms.upload()
        assert [f"{float(cell):g}" for cell in lms.cells.values()] == cells


def test_the_last_upload_is_found_whichever_exports_were_uploaded():
    for rng in map(random.Random, range(50)):
        sent, lms = Sent(), {f"s{n}": "" for n in range(rng.randint(1, 12))}
        ours = dict(lms)
        for _ in range(12):
            ours |= {who: str(rng.randint(0, 5)) for who in ours if rng.random() < 0.4}
            sent.add_column("canvas", ours)
            if rng.random() < 0.5:
                lms |= ours
            upload = sent.last_upload("canvas", lms)
            assert (upload.cells if upload else {}) == {k: v for k, v in lms.items() if v}


def test_status_says_what_has_changed_since_the_export_and_the_return(uploaded, refcell):
    refcell(f"accept {TINY} broken")
    assert "broken (was not exported, now 0 / 8)" in refcell("status")
    with_broken = uploaded.download().file.read_text() + "\nA broken,9,broken,A,"
    saved(uploaded.file, with_broken)
    uploaded.export()
    assert f"Next: `refcell return {TINY}`\n" in refcell("status")
    refcell(f"return {TINY}")
    assert "Next: Nothing." in refcell("status")
    mark(uploaded.course, right=2)
    with nbgraders_gradebook(uploaded.course) as book:
        book.find_comment("explanation", TINY, TINY, "other").manual_comment = "Better."
        book.db.commit()
    refcell(f"export {TINY} --to copy.csv")  # a table does not reach the LMS
    said = refcell("status")
    assert "Changed since the last export (1): right (was 7.5 / 8, now 8 / 8)\n" in said
    assert "Yet to get their latest feedback (2): other, right\n" in said
    assert f"`refcell export {TINY} --gradebook FILE --to grades.csv` and `refcell return" in said


@pytest.mark.parametrize("assignment", [TINY, ""])
def test_a_table_counts_as_the_export_where_there_is_no_gradebook(marked, refcell, assignment):
    assert "Changed since" not in refcell("status")
    refcell(f"export {assignment} --to grades.csv")
    mark(marked, median=None)
    assert "median (was 6.5 / 8, now unfinished)" in refcell("status")


def test_an_export_that_cannot_be_written_is_not_remembered(lms):
    lms.download().to = lms.file / "up.csv"
    with pytest.raises(RefcellError, match="Cannot write"):
        lms.export()
    assert not (lms.course.root / "records/.sent").exists()


@pytest.mark.parametrize(("text", "error"), [("{", "is damaged"), ('{"format": 9}', "Upgrade")])
def test_an_unreadable_memory_stops_the_export(lms, text, error):
    saved(lms.course.root / f"records/.sent/{TINY}.json", text)
    with pytest.raises(RefcellError, match=error):
        lms.download().export()
    assert not lms.to.exists()


@pytest.mark.parametrize(
    ("cell", "grade"),
    [("-", ""), ("Needs Grading", ""), ("Needs Grading(17.00)", "17"), ("7,50", "7.5"), ("0", "0")],
)
def test_what_counts_as_a_grade(cell, grade):
    assert system_named("blackboard").grade_in(cell) == grade
