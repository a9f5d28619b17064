"""Selects what a marker is shown of one part of a notebook."""

from typing import Literal, NamedTuple

from refcell.files import digest
from refcell.grading.html_text import plain_text
from refcell.grading.outline import Outline
from refcell.grading.result import Gist
from refcell.grading.run import LoosePiece, Run, ShownCell
from refcell.grading.same_answers import cells_under

MOST_IN_GIST = 1500  # characters


class Piece(NamedTuple):
    kind: Literal["text", "code", "output"]
    html: str


def pieces_in(cells: list[ShownCell]) -> list[Piece]:
    pieces = []
    for cell in cells:
        pieces.append(Piece("code" if cell.is_code else "text", cell.html))
        pieces += [Piece("output", html) for html in cell.outputs]
    return [piece for piece in pieces if piece.html.strip() not in ("", "<pre></pre>")]


def is_unwritten(part: str, run: Run) -> bool:
    return part in run.answers and run.answers[part].unwritten


def answer_pieces(part: str, run: Run) -> list[Piece]:
    """Lists the cells under a part's question and their outputs, except an unedited placeholder."""
    cells = [] if run.failures else cells_under(part, run)
    return pieces_in([cell for cell in cells if not (cell.template and is_unwritten(part, run))])


def loose_for(part: str, run: Run) -> list[LoosePiece]:
    """Lists the other places where a marker might find the answer to a part.

    These are the student's other files and, if the part is blank, their text elsewhere in the
    notebook.
    """
    return [piece for piece in run.loose if is_unwritten(part, run) or piece.kind == "file"]


def gist_of(part: str, run: Run) -> Gist:
    own, loose = answer_pieces(part, run), loose_for(part, run)
    shown = [piece.html for piece in own] + [piece.html for piece in loose]
    words = "\n".join(filter(None, map(plain_text, shown)))
    has_more = any(piece.kind == "file" for piece in loose) or any("<img" in it for it in shown)
    has_more |= is_unwritten(part, run) and bool(own or any(it.kind == "text" for it in loose))
    # An answer with a file that cannot be shown, or on paper, must never count as the same as
    # another.
    unseen = run.failures or any(not piece.html for piece in loose)
    return Gist(
        digest=digest(map(str.encode, [*shown, run.inputs.files + run.student if unseen else ""])),
        words=words[:MOST_IN_GIST],
        is_all=len(words) <= MOST_IN_GIST and not has_more and not unseen,
        is_empty=is_unwritten(part, run),
    )


def gists_of(run: Run, outline: Outline) -> dict[str, Gist]:
    return {name: gist_of(name, run) for name, part in outline.parts.items() if part.written}
