"""The desk as one HTML page that needs no other file, whether it is served or split off."""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

from pygments.formatters import HtmlFormatter

from refcell.feedback.templating import template

MARKS_FORMAT = 2  # of the files of marks that the page saves
_STATIC = Path(__file__).with_name("static")
# In order: each may use the names that those before it declare, and the last starts the page.
_SCRIPTS = (
    *("elements", "frame", "server", "outbox", "file", "answer", "mark_form", "rubric", "deck"),
    *("marking", "attempts", "reviews", "student", "patterns", "home", "start"),
)


def desk_page(title: str, given: dict[str, object]) -> str:
    """`given` reaches the script. No other script can run, whatever a student's text holds."""
    script = _script()
    return template(__package__, "desk.html").render(
        title=title,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        style=_style(),
        given=json.dumps(given | {"marksFormat": MARKS_FORMAT}).replace("<", r"\u003c"),
    )


@cache
def _script() -> str:
    return "\n".join((_STATIC / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)


@cache
def _style() -> str:
    light, dark = (
        "\n".join(HtmlFormatter(style=name).get_token_style_defs(".code"))
        for name in ("xcode", "github-dark")
    )
    own = (_STATIC / "desk.css").read_text(encoding="utf-8")
    by_scheme = f"@media (prefers-color-scheme: light) {{{light}}}"
    return f"{own}\n{by_scheme}\n@media (prefers-color-scheme: dark) {{{dark}}}"
