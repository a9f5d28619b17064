"""Turns a student's text, code and output into safe HTML, with no scripts or links."""

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from refcell.errors import log

LONGEST_STYLED = 50_000  # longer text is shown as it is, since parsers can be made to crawl
MOST_STYLED = 2_000_000  # characters in one notebook, for the same reason
MOST_TAGS = 20_000  # in one output: the time to parse grows with the square of the nesting
_MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "msub", "msup", "msubsup", "mfrac"),
    *("msqrt", "mroot", "mover", "munder", "munderover", "mtable", "mtr", "mtd", "mstyle"),
}
_MARKED_UP = ("text/html", "text/markdown", "text/latex")
_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[\w+/=]+", re.ASCII)
_ANSI = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_CODE_STYLE = HtmlFormatter(nowrap=True)
_LEXER = PythonLexer()


def _embedded_only(tag: str, attribute: str, value: str) -> str | None:
    return value if attribute != "src" or _IMAGE.fullmatch(value) else None


# Links, ids, classes and styles are removed, so that nothing can be fetched or imitate the page.
_CLEANER = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS - {"a", "area", "map"}) | _MATHML,
    clean_content_tags={"script", "style"},
    attributes={
        "img": {"src", "alt"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
        "math": {"display"},
        "mo": {"stretchy"},
        "mi": {"mathvariant"},
        "mspace": {"width"},
        "mover": {"accent"},
    },
    url_schemes={"data"},
    attribute_filter=_embedded_only,
)


def _mathml(latex: str, options: dict[str, Any]) -> str:
    try:
        return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # it has a dozen errors of its own, with no common base
        log.info("Some maths is shown as it was typed.", exc_info=True)
        return f"<code>{escape(latex)}</code>"


_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("reference")  # each use is a copy
_MARKDOWN.use(dollarmath_plugin, renderer=_mathml, double_inline=True, allow_labels=False)


def plain_html(text: str) -> str:
    return f"<pre>{escape(_ANSI.sub('', text))}</pre>"


@lru_cache(maxsize=256)
def markdown_html(text: str) -> str:
    # Each open display and each column of a table costs a pass over the lines.
    passes = (text.count("$$") + text.count("|")) * text.count("\n")
    if len(text) > LONGEST_STYLED or passes > 25 * len(text):
        return plain_html(text)
    return _CLEANER.clean(_MARKDOWN.render(text))


@lru_cache(maxsize=256)
def code_html(code: str) -> str:
    if len(code) > LONGEST_STYLED:
        return plain_html(code)
    return f"<pre>{highlight(code, _LEXER, _CODE_STYLE).rstrip()}</pre>"


def image_html(address: str) -> str:
    return f'<img alt="A figure" src="{address}">' if _IMAGE.fullmatch(address) else ""


def name_figures(html: str, names: Iterator[str]) -> str:
    """Replaces the placeholder alt text of each image in the HTML with the next of `names`."""
    return re.sub('<img alt="A figure"', lambda _: f'<img alt="{escape(next(names))}"', html)


def marked_up_size(content: Any) -> int:
    """Counts the characters of HTML, Markdown and LaTeX in one output, which are slow to parse."""
    data = content.get("data") if isinstance(content, dict) else None
    texts = (data.get(mime) for mime in _MARKED_UP) if isinstance(data, dict) else ()
    return sum(len(text) for text in texts if isinstance(text, str))


def output_html(kind: str, content: Any, styled: bool) -> str:
    """Returns the HTML for one message from a kernel, or "" if the message is not an output."""
    try:
        if kind == "stream":
            return plain_html(content["text"])
        if kind == "error":
            error = f"{content['ename']}: {content['evalue']}"
            return f'<div class="error">{plain_html(error)}</div>'
        if kind in ("display_data", "execute_result"):
            data = content["data"].items()
            return _bundle_html({mime: x for mime, x in data if styled or mime not in _MARKED_UP})
    except (TypeError, KeyError, AttributeError, UnicodeError):
        log.info("A malformed output is not shown.", exc_info=True)
    return ""


def _bundle_html(data: dict[str, str]) -> str:
    for mime in ("image/png", "image/jpeg"):
        if mime in data:
            return image_html(f"data:{mime};base64,{''.join(data[mime].split())}")
    if "image/svg+xml" in data:  # inside an <img>, its scripts do not run
        svg = b64encode(data["image/svg+xml"].encode()).decode()
        return image_html(f"data:image/svg+xml;base64,{svg}")
    if "text/html" in data and data["text/html"].count("<") <= MOST_TAGS:
        return _CLEANER.clean(data["text/html"])
    for mime in ("text/markdown", "text/latex"):
        if mime in data:
            return markdown_html(data[mime])
    return plain_html(data["text/plain"])
