from datetime import UTC, datetime

import pytest

from refcell.course.submissions.timestamps import read_timestamp


@pytest.mark.parametrize(
    "text",
    [
        "2027-02-03 10:00:00.000000 UTC",
        "2027-02-03 10:00:00.000000 UTC\n",
        "2027-02-03 10:00",
        "2027-02-03T05:00:00-05:00",
        "2027-02-03 02:00:00.000000 America/Los_Angeles",
        "2027-02-03 05:00:00.000000 EST",
        "2027-02-03 10:00 AM",
    ],
)
def test_a_timestamp_is_read_as_nbgrader_or_a_person_wrote_it(tmp_path, text):
    (tmp_path / "timestamp.txt").write_text(text)
    assert read_timestamp(tmp_path) == datetime(2027, 2, 3, 10, tzinfo=UTC)
