"""Decides what a student may be told about a test that has hidden lines."""

import ast
import os
from collections.abc import Iterable
from dataclasses import replace

from refcell.answers.verdict import Verdict, diagnosis
from refcell.notebook.saved.findings import raised
from refcell.notebook.saved.reading import encodable
from refcell.ordinary.given import GivenCell
from refcell.sandbox.execute import KernelMessage
from refcell.wording.message import Message, message

_MESSAGE_ARGUMENTS = ("msg", "err_msg")  # as unittest and numpy name them


def what_to_tell(
    test: GivenCell, messages: list[KernelMessage], given_files: Iterable[str]
) -> Message | None:
    """Returns what can be said of the test's error without giving its hidden lines away.

    That is the whole error if it came from a line above the hidden ones. Otherwise it is only the
    message that the instructor wrote, since a library's own message may state the expected value.
    """
    sent = {kind: content for kind, content in messages if isinstance(content, dict)}
    if not (error := sent.get("error")):
        return None
    line, by = (sent.get("raised", {}).get(name) for name in ("line", "by"))
    if isinstance(line, int) and line <= _lines_above_hidden(test):
        return message("test.failed", problem=raised(error))
    text = encodable(str(error.get("evalue")))
    if by != "test" and not any(str(by).endswith(f"/scratch/{name}") for name in given_files):
        text = next((each for each in _written_messages(test, text) if each in text), "")
    return message("test.hidden-says", text=text) if text else None


def as_students_see_it(verdict: Verdict, told: Message | None) -> Verdict:
    """Replaces a failed hidden test's diagnosis with `told`, which is safe for students."""
    if verdict.credit or not verdict.diagnoses:
        return verdict
    said = diagnosis(told.code, **told.values) if told else diagnosis("test.hidden-failed")
    return replace(verdict, diagnoses=(said,))


def _lines_above_hidden(test: GivenCell) -> int:
    # IPython drops a cell's leading blank lines before it numbers them.
    both = [cell.source.lstrip("\n").splitlines() for cell in (test.locked, test.released)]
    return len(os.path.commonprefix(both))


def _written_messages(test: GivenCell, error: str) -> list[str]:
    """Returns the failure messages that a test passes to its assertions, as in `msg="Too big"`."""
    try:
        calls = [it for it in ast.walk(ast.parse(test.locked.source)) if isinstance(it, ast.Call)]
    except SyntaxError:  # the cell has one of IPython's magics
        return []

    def texts(nodes: Iterable[ast.expr]) -> list[str]:
        constants = (node.value for node in nodes if isinstance(node, ast.Constant))
        return [value for value in constants if isinstance(value, str)]

    keywords = (each for call in calls for each in call.keywords)
    named = texts(each.value for each in keywords if each.arg in _MESSAGE_ARGUMENTS)
    # unittest also takes the message as a last argument, and puts it after a colon.
    last = texts(call.args[-1] for call in calls if len(call.args) > 1)
    found = named + [text for text in last if error.endswith(f" : {text}")]
    return sorted(found, key=len, reverse=True)
