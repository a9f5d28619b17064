"""Explains the library errors that learners often meet, which are listed in wording/error.toml."""

import re
from typing import Any

from refcell.answers.verdict import Diagnosis, diagnosis
from refcell.notebook.display import Notice, show
from refcell.notebook.history import running_shell
from refcell.wording.message import topic

_LONGEST = 2_000  # characters searched, since an error may quote anything


def cause_of(error: str) -> Diagnosis | None:
    """Returns the diagnosis of an error given as "Name: text", or None if it is not a known one."""
    for name, wording in topic("error").items():
        if found := re.match(wording["matches"], _as_underlined(error[:_LONGEST])):
            return diagnosis(f"error.{name}", **found.groupdict())
    return None


def _as_underlined(error: str) -> str:
    """Shortens a patsy error to the piece of the formula that it underlines."""
    if found := re.fullmatch(r"(.*\n)(.*)\n( *)(\^+)", error):
        start = len(found[3])
        return found[1] + found[2][start : start + len(found[4])]
    return error


def explain_errors_from_now_on() -> None:
    """Makes the notebook explain each error listed in wording/error.toml, under its traceback."""
    if shell := running_shell():
        shell.events.register("post_run_cell", _explain)


def _explain(result: Any) -> None:
    error = result and result.error_in_exec
    if error and (cause := cause_of(f"{type(error).__name__}: {error}")):
        show(Notice("What that error means", str(cause), "problem"))
