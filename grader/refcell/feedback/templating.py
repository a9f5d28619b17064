"""Jinja templates, and the filters that pages share. HTML templates escape by default."""

import html
import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template, select_autoescape
from markupsafe import Markup, escape

from refcell.notebook.sections import Section


@cache
def template(package: str, name: str) -> Template:
    """The template of this name in the package's templates/ folder."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "spans": _spans,
        "as_typed": _as_typed,
        "points": _points,
        "section": _section,
    }
    return environment.get_template(name)


def _spans(text: object) -> Markup:
    """Plain text, or a message, with its `code` spans set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(str(text)))))


def _as_typed(text: str) -> Markup:
    """A person's words for the body of an element, with nothing in them read as markup."""
    return Markup(html.escape(text.strip("\r\n"), quote=False))


def _section(reread: str, site: str) -> Markup:
    """A section to reread: a link to the website, or with no `site`, its heading and notebook."""
    return Markup(Section(reread, site).html())


def _points(number: float) -> str:
    return f"{round(number, 2):g}"
