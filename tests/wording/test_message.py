import re
import tomllib
from pathlib import Path

import pytest

import refcell
from refcell.wording.message import Message, message

PACKAGE = Path(refcell.__file__).parent
TOPICS = {file.stem: tomllib.loads(file.read_text()) for file in PACKAGE.glob("wording/*.toml")}
CODE = re.compile(rf'(?:message|diagnosis|wrong|Malformed)\(\s*"((?:{"|".join(TOPICS)})\.[\w-]+)"')


def test_every_code_in_the_source_is_worded():
    codes = {code for file in PACKAGE.rglob("*.py") for code in CODE.findall(file.read_text())}
    worded = {f"{topic}.{name}" for topic, entries in TOPICS.items() for name in entries}
    assert len(codes) > 50 and codes <= worded


def test_a_code_with_no_wording_fails_when_it_is_made():
    with pytest.raises(KeyError):
        message("number.no-such-thing")


def test_values_are_put_into_words():
    assert str(message("values.right", names=["a"])) == "`a` is right."
    assert str(message("values.right", names=["a", "b", "c"])) == "`a`, `b` and `c` are right."
    short = message("number.more-digits", precision="number.to-decimals", count=1)
    assert "to at least one decimal place." in str(short)


def test_a_value_is_never_taken_for_a_template():
    assert str(message("answer.as-written", text="{text.__class__}")) == "{text.__class__}"


def test_messages_with_one_code_and_the_same_values_are_one():
    assert (
        len({message("values.right", names=["a"]), Message("values.right", {"names": ["a"]})}) == 1
    )
