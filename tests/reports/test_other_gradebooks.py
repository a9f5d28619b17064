"""Gradebooks as an LMS gives them by default. The student `right` has 7.5 of 8."""

import pytest

from courses import TINY
from lms_files import Simulated, gradebook, saved
from refcell.course.submissions.roster import import_roster
from refcell.errors import RefcellError
from refcell.reports.export import export

RIGHT = Simulated("Ada", "Example", "right", 1)
MOODLE_GRADES = {
    "English": '"First name","Last name","ID number",Institution,Department,"Email address",'
    '"Assignment: hw-tiny (Real)","Assignment: hw-tiny (Percentage)","Course total (Real)",'
    '"Last downloaded from this course"\nAda,Example,,,,right@example.edu,{},-,-,1801500000\n',
    "Chinese": "名,姓,学号,电子邮件地址,作业：hw-tiny（分数）,上次下载\n"
    "Ada,Example,,right@example.edu,{},1801500000\n",
    "German": 'Vorname,Nachname,ID-Nummer,E-Mail-Adresse,"Aufgabe: hw-tiny (Punkte)",Zuletzt\n'
    "Ada,Example,,right@example.edu,{},1801500000\n",
}


@pytest.mark.parametrize("text", MOODLE_GRADES.values(), ids=MOODLE_GRADES)
def test_moodles_export_of_grades_is_never_filled_in_unscaled(marked, tmp_path, text):
    book = saved(tmp_path / "grades.csv", text.format("-"))
    assert import_roster(marked, book).known == ["right"]
    with pytest.raises(RefcellError, match="does not say what hw-tiny is out of.*Moodle.*--out-of"):
        export(marked, TINY, book, book)
    assert book.read_text() == text.format("-")
    export(marked, TINY, book, book, out_of=100)
    assert book.read_text() == text.format("93.75")


@pytest.mark.parametrize(
    ("out_of", "error"), [(100, "out of 20, not 100"), (0, "above 0"), (float("nan"), "above 0")]
)
def test_a_maximum_that_cannot_be_right_is_refused(marked, tmp_path, out_of, error):
    book = saved(tmp_path / "grades.csv", gradebook("blackboard", [RIGHT]))
    with pytest.raises(RefcellError, match=error):
        export(marked, TINY, book, book, out_of=out_of)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_blackboards_default_gradebook_comes_back_as_it_came(marked, tmp_path, encoding):
    def as_downloaded(grades):
        return gradebook("blackboard", [RIGHT], grades).replace('","', '"\t"').encode(encoding)

    book = saved(tmp_path / "gc_stats.xls", as_downloaded({}))
    assert import_roster(marked, book).known == ["right"]
    export(marked, TINY, tmp_path / "upload.xls", book)
    assert (tmp_path / "upload.xls").read_bytes() == as_downloaded({RIGHT: "18.75"})
