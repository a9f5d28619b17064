"""Reads and rewrites the text in sanitised HTML, and leaves its tags alone."""

from collections.abc import Callable
from html.parser import HTMLParser

_ENDS_A_LINE = {"p", "div", "pre", "li", "tr", "br", "h1", "h2", "h3", "h4", "h5", "h6"}


class _Pieces(HTMLParser):
    """Splits HTML into `pieces`, such as ("b", "<b>") for a tag and ("", "a & b") for text."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.pieces: list[tuple[str, str]] = []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.pieces.append((tag, self.get_starttag_text() or ""))

    handle_startendtag = handle_starttag

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append((tag, f"</{tag}>"))

    def handle_data(self, data: str) -> None:
        self.pieces.append(("", data))


def rewrite_text(html: str, as_html: Callable[[str], str]) -> str:
    """Replaces each stretch of text in the HTML with `as_html(text)`, leaving the tags alone.
    `as_html` must escape its result."""
    return "".join(piece if tag else as_html(piece) for tag, piece in _Pieces(html).pieces)


def plain_text(html: str) -> str:
    """Returns the text in the HTML, with a line for each paragraph, list item or table row."""
    gaps = dict.fromkeys(_ENDS_A_LINE, "\n") | dict.fromkeys(("td", "th", "mn"), " ")
    text = "".join(gaps.get(tag, "") if tag else piece for tag, piece in _Pieces(html).pieces)
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
