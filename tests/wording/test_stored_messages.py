"""A message that has been stored, and is read back by a later release."""

import pytest
from pydantic import TypeAdapter

from refcell.wording.message import Message, message


def test_a_message_inside_another_survives_storage():
    outer = message("answer.as-written", text=message("limit.memory", megabytes=8))
    stored = TypeAdapter(Message)
    read = stored.validate_json(stored.dump_json(outer))
    assert {read} == {outer}
    assert str(read) == "used more than 8 MB of memory"


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (Message("limit.retired", {"part": "model"}), "limit.retired (part: model)"),
        (Message("retired.topic"), "retired.topic"),
        (Message("limit.memory", {"gigabytes": 2}), "limit.memory (gigabytes: 2)"),
        (Message("limit.cell-seconds", {"seconds": "a"}), "limit.cell-seconds (seconds: a)"),
    ],
)
def test_a_message_that_has_lost_its_wording_still_shows(stored, shown):
    assert str(stored) == shown
