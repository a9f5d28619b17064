import csv
import io
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from refcell.sheets import sheet


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(*[st.text('ab,;\t"\n é', max_size=5).map("x{}y".format)] * 3), max_size=4),
    st.sampled_from(sheet.SEPARATORS),
)
def test_whatever_a_csv_writer_saves_is_read_back(rows, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("p", "q", "r"), *rows])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "own.csv")
        path.write_bytes(saved.getvalue().encode())
        assert [tuple(row.cells) for row in sheet.read_sheet(path).rows] == rows
