"""Builds the model answer that a marker sees for a `Code` part: the solution and its output."""

import base64
import io
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

from refcell.silence import backstage

LONGEST_TEXT = 3_000
ROOM_FOR_FIGURES = 40_000  # in characters, since a model answer is stored with every result
FIGURE_WIDTH = 520  # pixels


def model_answer(code: str, solve: Callable[[], Any]) -> str:
    """Returns Markdown that shows the code, and then all that `solve` prints, returns and draws."""
    printed, open_before = io.StringIO(), _open_figures()
    with backstage(), redirect_stdout(printed):
        answer = solve()
        figures = [_as_markdown(each) for each in _open_figures() if each not in open_before]
    text = f"{printed.getvalue()}{_as_text(answer)}".rstrip()[:LONGEST_TEXT]
    pieces = [f"````python\n{code}\n````"]
    if isinstance(answer, str) and not printed.getvalue():
        pieces.append(text)
    elif text:
        pieces.append(f"````text\n{text}\n````")
    room = ROOM_FOR_FIGURES
    for figure in figures:
        room -= len(figure)
        pieces.append(figure if room >= 0 else "*It also draws a figure, too large to show here.*")
    return "\n\n".join(pieces)


def _open_figures() -> list[Any]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if not pyplot or not pyplot.get_fignums():
        return []
    current = pyplot.gcf()
    figures = list(map(pyplot.figure, pyplot.get_fignums()))
    pyplot.figure(current)
    return figures


def _as_text(answer: Any) -> str:
    """Returns a solution's result as text, or "" if that is not worth reading, as with axes."""
    if hasattr(answer, "summary") and hasattr(answer, "params"):
        return str(answer.params)
    text = "" if answer is None else str(answer)
    return "" if " at 0x" in text or text.lstrip("[(<").startswith(("Axes", "Figure")) else text


def _as_markdown(figure: Any) -> str:
    from PIL import Image  # which comes with matplotlib

    drawn, packed = io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="png", dpi=FIGURE_WIDTH / figure.get_figwidth())
    Image.open(drawn).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(packed, "PNG")
    address = f"data:image/png;base64,{base64.b64encode(packed.getvalue()).decode()}"
    return f"![The figure that the solution draws]({address})"
