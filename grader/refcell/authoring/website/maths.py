"""Converts formulas to MathML while the site is built, so that pages need no script for them."""

import re

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

# These replacements correct latex2mathml's markup where it would not be set as TeX sets it.
_MENDS = {
    r"<mi>(&#x000B1;|:)</mi>": r"<mo>\1</mo>",  # ± and : are operators
    r"(?<=&#x000(?:28|3C|3D|3E);</mo>)<mo>(?=&#x02212;)": '<mo form="prefix">',  # - after ( < = >
    r"<mo>(?=&#x0002[EF];)": '<mo lspace="0" rspace="0">',  # . and /
    r"(?<=<mi>log</mi>)(?!<mo|<mrow><mo)": '<mspace width="0.167em"/>',
    r"<mo>&#x0005E;</mo></mover>": '<mo stretchy="true">&#x00302;</mo></mover>',  # a wide hat
}
_NOT_UNDERSTOOD = re.compile(r"\\[A-Za-z]|<mi>&</mi>")  # it passes these through


def write_formula(writer: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    latex = node.astext()
    try:
        writer.body.append(
            _displayed(latex) if isinstance(node, nodes.math_block) else mathml(latex)
        )
    except Exception:  # latex2mathml has a dozen errors of its own, with no common base
        logging.getLogger(__name__).warning(f"cannot set the formula {latex}", location=node)
    raise nodes.SkipNode


def mathml(latex: str, display: str = "inline") -> str:
    markup = convert(latex.replace("{aligned}", "{align*}"), display=display)
    if _NOT_UNDERSTOOD.search(markup):
        raise ValueError(latex)
    for pattern, mended in _MENDS.items():
        markup = re.sub(pattern, mended, markup)
    return markup


def _displayed(latex: str) -> str:
    """Returns the HTML for a displayed formula, which wraps or scrolls on a narrow screen."""
    pieces = latex.split(r"\qquad")
    if re.search(r"\\(begin|left)", latex) or any(p.count("{") != p.count("}") for p in pieces):
        pieces = [latex]
    formulas = "".join(mathml(piece, "block") for piece in pieces if piece.strip())
    return f'<div class="math" tabindex="0">{formulas}</div>'
