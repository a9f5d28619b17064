import csv
import io
from datetime import datetime

import pytest

from lms_files import CLASS, ON_TIME, SAM, SYSTEMS, WEI, ZOE, gradebook, saved
from refcell.errors import RefcellError
from refcell.lms.class_list import read_class_list
from refcell.lms.filling import find_column, why_closed, with_grades
from refcell.lms.matching import match_people
from refcell.lms.person import Person


def read(tmp_path, text):
    return read_class_list(saved(tmp_path / "file.csv", text))


def resaved(text, change=lambda rows: rows, **options):
    out = io.StringIO()
    rows = list(csv.reader(io.StringIO(text.removeprefix("\ufeff"))))
    csv.writer(out, **options).writerows(change(rows))
    return out.getvalue()


WAYS = {
    "as downloaded": lambda text: text,
    "semicolons": lambda text: resaved(text, delimiter=";"),
    "tabs": lambda text: resaved(text, delimiter="\t", lineterminator="\n"),
    "title and empty rows": lambda text: resaved(text, lambda r: [["Stats"], [], *r, ["", ""]]),
    "spaces": lambda text: resaved(text, lambda rows: [[f" {c} " for c in r] for r in rows]),
    "capitals": lambda text: resaved(text, lambda r: [[c.upper() for c in r[0]], *r[1:]]),
    "columns reversed": lambda text: resaved(text, lambda rows: [row[::-1] for row in rows]),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_gradebook_is_read_and_filled_however_it_was_saved(tmp_path, system, way):
    book = read(tmp_path, WAYS[way](gradebook(system)))
    assert book.system.name == system
    people = [each for each in book.people.values() if not book.system.is_test_student(each)]
    assert [(p.first_name, p.last_name) for p in people] == [(p.first, p.last) for p in CLASS]
    column = find_column(book, "hw-tiny", None)
    assert column.points == 20
    filled = with_grades(book.sheet, {column: {book.students[1].row.line: 17.5}})
    expected = read(tmp_path, WAYS[way](gradebook(system, grades={SAM: "17.5"})))
    assert read(tmp_path, filled).sheet.rows == expected.sheet.rows


def test_decimal_commas_are_kept(tmp_path):
    text = gradebook("canvas").replace("20.00", '"1.000,00"')
    book = read(tmp_path, text)
    column = find_column(book, "hw-tiny", None)
    assert column.points == 1000
    filled = with_grades(book.sheet, {column: {book.students[0].row.line: 2 / 3}})
    assert filled == text.replace("4.50,,", '4.50,"0,67",', 1)


@pytest.mark.parametrize(
    ("system", "stated", "spoilt"),
    [("moodle", "20.00", "2.0E+01"), ("canvas", "Points Possible", ""), ("brightspace", ":20", "")],
)
def test_an_unreadable_maximum_is_an_error_and_not_unscaled_points(
    tmp_path, system, stated, spoilt
):
    book = read(tmp_path, gradebook(system).replace(stated, spoilt, 1))
    with pytest.raises(RefcellError, match="is out of"):
        find_column(book, "hw-tiny", None)


def test_blackboards_thousand(tmp_path):
    book = read(tmp_path, gradebook("blackboard").replace("20 Score", "1,000 Score"))
    assert find_column(book, "hw-tiny", None).points == 1000


def test_a_translated_moodle_worksheet(tmp_path):
    book = read(
        tmp_path,
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,"
        "Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in41,Sam Lee,s@example.edu,Abgegeben,,"20,00",Ja,-,-\n',
    )
    assert list(book.people.values()) == [
        Person("Sam", "Lee", {"moodle": "41", "email": "s@example.edu"})
    ]
    column = find_column(book, "hw-tiny", None)
    assert (column.title, column.points) == ("Bewertung", 20)


def test_moodles_times_and_locks(tmp_path):
    text = gradebook("moodle", [ZOE, WEI], times={ZOE: ON_TIME}).replace("Yes", "No", 1)
    book = read(tmp_path, text)
    column = find_column(book, "hw-tiny", None)
    assert [book.system.submitted_at(book.sheet, e.row) for e in book.students] == [ON_TIME, None]
    closed = [why_closed(book, e.row, column) for e in book.students]
    assert closed == ["Moodle has locked the grade", None]


@pytest.mark.parametrize(
    ("status", "until"),
    [
        ("Submitted for grading - 3 days 2 hours late", None),
        (
            "Submitted for grading - Extension granted until: Friday, 5 February 2027, 5:00 PM",
            datetime(2027, 2, 5, 17),
        ),
        (
            "No submission -  - Extension granted until: Friday, February 5, 2027, 12:30\u202fAM",
            datetime(2027, 2, 5, 0, 30),
        ),
    ],
)
def test_moodles_extensions(tmp_path, status, until):
    header = "Identifier,Full name,Status,Grade,Maximum Grade"
    book = read(tmp_path, f'{header}\nParticipant 41,Sam Lee,"{status}",,20.00\n')
    assert book.system.extended_until(book.sheet, book.students[0].row) == until


def test_a_column_is_never_guessed(tmp_path):
    book = read(tmp_path, gradebook("canvas"))
    with pytest.raises(RefcellError, match=r"no column(?s:.*)things \(70\)\n.*Tiny \(71\)$"):
        find_column(book, "hw-things", None)
    assert find_column(book, "hw-things", "quiz on tiny things").points == 5
    book = read(tmp_path, gradebook("canvas").replace("Quiz on tiny things", "Homework 1: Tiny"))
    with pytest.raises(RefcellError, match="several columns"):
        find_column(book, "hw-tiny", None)
    assert find_column(book, "hw-tiny", "Homework 1: Tiny (71)").points == 20
    with pytest.raises(RefcellError, match="no column of points"):
        find_column(
            read(tmp_path, gradebook("blackboard").replace("20 Score", "20 Letter")), "", ""
        )


@pytest.mark.parametrize(
    ("text", "person"),
    [
        ("id,first_name,last_name\n007,=1+1,NA", Person("=1+1", "NA", {"id": "007"})),
        ('Name;E-mail\n"Lee, Sam";s@x.edu', Person("Sam", "Lee", {"email": "s@x.edu"})),
        ('Student,Student Number\n"Smith, Jr.",12.0', Person("", "Smith, Jr.", {"number": "12"})),
        ("Username\nslee\n", Person(ids={"login": "slee"})),
        ('Student,ID,SIS Login ID,Section\n"=""=1+1""",7,,A', Person("", "=1+1", {"canvas": "7"})),
    ],
)
def test_rosters(tmp_path, text, person):
    assert list(read(tmp_path, text).people.values()) == [person]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("slee,Sam\nwli,Wei", "no column says who"),
        ("id,name\n", "no students"),
        ("id,name\n1.23457E+11,Sam Lee", "line 2: a spreadsheet has rounded"),
        ("id,name\n7,Sam Lee\n7,Wei Li", "line 3: 7 is also on line 2"),
        ("id,name\n7,Smith, Jr.", "line 2: it has more values"),
    ],
)
def test_bad_rosters(tmp_path, text, cause):
    with pytest.raises(RefcellError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("person", "student", "candidates"),
    [
        (Person.named("Renamed Person", {"canvas": "2"}), "sam2", set()),
        (Person.named("Sam Lee", {"id": "SLEE"}), "sam1", set()),
        (Person.named("S Lee", {"label": "S Lee"}), None, set()),
        (Person.named("Sam Lee", {}), None, {"sam1", "sam2"}),
        (Person.named("Sam Lee", {"canvas": "3"}), None, set()),
        (Person(ids={"canvas": "4"}, alias="nunezjose"), "jose", set()),
        (Person(ids={"label": "42"}), "jose", set()),
        (Person(ids={"canvas": "42"}, alias="leesam"), None, set()),
        (Person(ids={"login": "jn"}), "jose", set()),
        (Person.named("Jill Nash", {"login": "jn"}), None, set()),
        (Person.named("José Núñez", {"email": "other@x.edu"}), None, set()),
        (Person.named("Li Wei", {"moodle/hw-2": "9"}), None, set()),
        (Person.named("Wei Li", {"moodle/hw-2": "9"}), "wei", set()),
        (Person.named("Wei Li", {"moodle/hw-1": "9"}), None, set()),
    ],
)
def test_matching(person, student, candidates):
    known = {
        "sam1": Person.named("Sam Lee", {"canvas": "1", "login": "slee"}),
        "sam2": Person.named("Sam Lee", {"canvas": "2"}),
        "jose": Person.named("José Núñez", {"email": "jn@x.edu", "number": "0042"}),
        "wei": Person.named("Wei Li", {"moodle/hw-1": "5"}),
    }
    [found] = match_people([person], known)
    assert (found.student, set() if student else found.candidates) == (student, candidates)


@pytest.mark.parametrize(
    ("header", "student", "last_row"),
    [
        ("name,student number", "Ada Total,4417", "Total,13254"),
        ("name,student number", "Sum,4417", "Grand total:,2"),
        ("id,first_name,last_name", "4417,Ada,Total", "TOTAL,,23"),
        ("id,name", "4417,Ada Example", "Total: 23 ,"),
        ("section,id,points", "A,4417,3", "Class average,4417.5,3"),
    ],
)
def test_a_row_of_totals_is_nobody(tmp_path, header, student, last_row):
    listed = read_class_list(saved(tmp_path / "roster.csv", f"{header}\n{student}\n{last_row}\n"))
    assert [list(each.ids.values()) for each in listed.people.values()] == [["4417"]]


def test_a_spreadsheets_error_is_no_id(tmp_path):
    listed = read_class_list(saved(tmp_path / "roster.csv", "name,id\nA B,#REF!\nC D,#NAME?\n"))
    assert [each.ids for each in listed.people.values()] == [{}, {}]
