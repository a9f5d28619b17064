"""Builds the marking desk as one self-contained HTML page, to serve or to use offline."""

import json
import secrets
from base64 import b64encode
from functools import cache
from pathlib import Path

from pydantic_core import to_json
from pygments.formatters import HtmlFormatter

from refcell.feedback.templating import template

MARKS_FORMAT = 2  # of the files of marks that the page saves
_STATIC = Path(__file__).with_name("static")


def desk_page(title: str, given: dict[str, object]) -> str:
    """Returns the marking desk's HTML, with `given` embedded as JSON for its scripts to read.

    The page allows only its own scripts to run.
    """
    return template(__package__, "desk.html").render(
        title=title,
        nonce=secrets.token_hex(16),
        import_map=_import_map(),
        style=_style(),
        given=to_json(given | {"marksFormat": MARKS_FORMAT}).decode().replace("<", r"\u003c"),
    )


@cache
def _import_map() -> str:
    """Returns a JavaScript import map that embeds each of the desk's scripts as a data: URL.

    A page that is opened from disk cannot load modules from other files. A data: URL has no folder,
    so each import of "./name.js" is rewritten as "desk/name.js".
    """
    imports = {}
    for path in sorted(_STATIC.glob("*.js")):
        code = path.read_text(encoding="utf-8").replace(' from "./', ' from "desk/')
        encoded = b64encode(f"{code}//# sourceURL={path.name}".encode()).decode()
        imports[f"desk/{path.name}"] = f"data:text/javascript;charset=utf-8;base64,{encoded}"
    return json.dumps({"imports": imports})


@cache
def _style() -> str:
    light, dark = (
        "\n".join(HtmlFormatter(style=name).get_token_style_defs(".code"))
        for name in ("xcode", "github-dark")
    )
    own = (_STATIC / "desk.css").read_text(encoding="utf-8")
    by_scheme = f"@media (prefers-color-scheme: light) {{{light}}}"
    return f"{own}\n{by_scheme}\n@media (prefers-color-scheme: dark) {{{dark}}}"
