"""The whole term in one file. `right` and `other` have 7.5 of 8 on hw-tiny, and `median` 6.5."""

import csv

import pytest
from click.testing import CliRunner

from courses import TINY, copy_course, hand_in, right_notebook, with_settings
from lms_files import Simulated, gradebook, saved
from refcell.cli import main
from refcell.course.batch.grade import grade
from refcell.course.release.homework import release
from refcell.errors import RefcellError
from refcell.reports.export import export
from refcell.reports.term_export import export_term

pytestmark = pytest.mark.xdist_group("marked")
SECOND, UNCOLLECTED = "hw-tiny-2", "hw-later"
CANVAS = "Student,ID,SIS Login ID,Section,{}\r\n Points Possible,,,,{}\r\n"


@pytest.fixture(scope="module")
def term_course(marked_course, tmp_path_factory):
    """On the second, `right` has 6 of 6, `median` is not graded yet and the rest are missing."""
    course = copy_course(marked_course, tmp_path_factory.mktemp("term") / "course")
    key = course.root / "solutions/homework/hw_tiny.py"
    for name in ("hw_tiny_2.py", "hw_later.py"):
        key.with_name(name).write_text(key.read_text())
    course = with_settings(
        course, f"[assignments.{SECOND}]\ndue = 2099-01-01\ndrop = ['explanation']"
    )
    release(course, SECOND)
    release(course, UNCOLLECTED)
    hand_in(course, "right", right_notebook(course, "right", SECOND), assignment=SECOND)
    grade(course, SECOND)
    hand_in(course, "median", b"{}", assignment=SECOND)
    hand_in(course, "=newcomer", b"{}", assignment=SECOND)
    return course


@pytest.fixture
def term(term_course, tmp_path):
    return copy_course(term_course, tmp_path / "course")


def canvas(tmp_path, titles, cells=",,"):
    header = CANVAS.format(titles, "16,12,5")
    return saved(tmp_path / "lms.csv", f'{header}"Example, Ada",1,right,A,{cells}\r\n')


def last_cells(book):
    return book.read_text().splitlines()[-1].split(",A,")[1]


def test_only_final_grades_are_written_or_added_up(term, tmp_path):
    for _ in range(2):  # an earlier export may be replaced
        done = export_term(term, tmp_path / "term.csv")
    header, *rows = csv.reader((tmp_path / "term.csv").read_text().splitlines())
    sums = ["total", "max_total", "unfinished", "missing"]
    assert header[5:] == [SECOND, TINY, *sums, f"max:{SECOND}", f"max:{TINY}"]
    assert {row[0]: row[5:] for row in rows} == {
        "right": ["6", "7.5", "13.5", "14", "", "", "6", "8"],
        "other": ["", "7.5", "7.5", "14", "", SECOND, "6", "8"],
        "median": ["", "6.5", "", "14", SECOND, "", "6", "8"],
        "broken": ["", "", "", "14", TINY, SECOND, "6", "8"],
        "'=newcomer": ["", "", "", "14", SECOND, TINY, "6", "8"],
    }
    assert list(done.left_out) == [UNCOLLECTED]


def test_it_gives_the_file_that_exporting_one_at_a_time_does(term, tmp_path):
    rows = 'A B,1,right,A,,"3,00",\r\nC D,2,median,A,,"2,50",4\r\n'
    rows += "E F,3,other,A,EX,,\r\nG H,4,x,A,,,\r\n"
    text = CANVAS.format("HW tiny (1),Homework 2: tiny (2),Quiz (3)", '"15,00",12,5') + rows
    book, at_once = saved(tmp_path / "lms.csv", text), tmp_path / "up.csv"
    done = export_term(term, at_once, book, overwrite=True)
    for name in (TINY, SECOND):
        export(term, name, book, book, overwrite=True)
    assert at_once.read_bytes() == book.read_bytes()
    assert (
        'right,A,"14,06","12",\nC D,2,median,A,"12,19","2,50",4\nE F,3,other,A,EX,,'
        in book.read_text()
    )
    assert "right's grade changes from 3 to 12." in done.assignments[SECOND].notes
    assert done.file.not_in_gradebook == ["=newcomer", "broken"]
    assert len(done.file.not_in_course) == 1


def test_each_assignment_remembers_its_own_column(term, tmp_path):
    titles, to = "HW tiny (1),HW tiny 2 (2),Quiz (3)", tmp_path / "up.csv"
    export(term, TINY, to, canvas(tmp_path, titles))
    export_term(term, to, canvas(tmp_path, titles, "15.00,,"))
    assert last_cells(to) == "15,12,"
    done = export_term(term, to, canvas(tmp_path, titles, "15.00,9.00,"))
    assert last_cells(to) == "15,9.00,"
    assert [list(done.assignments[name].left_alone) for name in (TINY, SECOND)] == [[], ["right"]]
    assert "but refcell exported 12" in done.assignments[SECOND].left_alone["right"]


@pytest.mark.parametrize(
    ("titles", "named", "cells", "left_out"),
    [
        ("HW tiny (1),Week 2 (2),Quiz (3)", {}, "15,,", {SECOND: "no column"}),
        ("HW tiny (1),Week 2 (2),Quiz (3)", {SECOND: "week 2"}, "15,12,", {}),
        ("HW tiny (1),HW tiny (2),HW tiny 2 (3)", {}, ",,5", {TINY: "several columns"}),
        ("Homework: tiny (1),HW tiny 2 (2),Quiz (3)", {}, "15,12,", {}),
        ("HW tiny (1),HW tiny 2 (2),Quiz (3)", {SECOND: "HW tiny"}, "16,,", {}),
    ],
)
def test_a_column_is_filled_only_if_it_is_surely_the_assignments(
    term, tmp_path, titles, named, cells, left_out
):
    book = canvas(tmp_path, titles)
    done = export_term(term, book, book, named)
    assert last_cells(book) == cells
    assert all(why in done.left_out[name] for name, why in left_out.items())


@pytest.mark.parametrize(
    ("named", "error"),
    [
        ({}, "may also be the column of hw-tiny-2"),
        ({TINY: "Quiz", SECOND: "Quiz"}, "Quiz may also be the column of"),
        ({TINY: "Quizz"}, "no column for 'Quizz'"),
        ({"hw-tinny": "Quiz"}, "no released assignment"),
    ],
)
def test_nothing_is_written_when_no_column_is_sure(term, tmp_path, named, error):
    book = canvas(tmp_path, "Homework 2: tiny (1),Exam (2),Quiz (3)")
    with pytest.raises(RefcellError, match=error):
        export_term(term, tmp_path / "up.csv", book, named)
    assert not (tmp_path / "up.csv").exists()


def test_moodle_needs_its_export_of_all_grades_and_their_maxima(term, tmp_path, monkeypatch):
    def run(book, *options):
        arguments = ["export", "--to", str(book), "--gradebook", str(book), *options]
        return CliRunner().invoke(main, arguments).output

    monkeypatch.chdir(term.root)
    worksheet = gradebook("moodle", [Simulated("Ada", "Example", "right", 1)])
    assert "worksheet for one assignment" in run(saved(tmp_path / "one.csv", worksheet))
    titles = f"Assignment: {TINY} (Real),Assignment: {SECOND} (Real)"
    text = f"First name,Last name,Email address,{titles}\nAda,Example,right@example.edu,-,-\n"
    book = saved(tmp_path / "all.csv", text)
    assert "does not say what hw-tiny is out of" in run(book)
    assert "Say whose column it is" in run(book, "--column", "Week 1")
    assert "not a valid float" in run(book, "--out-of", "ten")
    assert book.read_text() == text
    assert "hw-later is left out" in run(book, "--out-of", "100", "--out-of", f"{SECOND}=10")
    assert book.read_text() == text.replace("-,-", "93.75,10")


def test_with_nothing_collected_there_is_no_file(released_course, tmp_path):
    with pytest.raises(RefcellError, match="No work has been collected"):
        export_term(released_course, tmp_path / "term.csv")
