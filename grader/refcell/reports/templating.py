"""The Jinja environment for reports/templates. HTML templates escape by default."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup, escape

TEMPLATES = Environment(
    loader=PackageLoader("refcell.reports"),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)


def _spans(text: str) -> Markup:
    """Plain text whose `code` spans are set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


TEMPLATES.filters["spans"] = _spans
TEMPLATES.filters["points"] = lambda number: f"{round(number, 2):g}"
