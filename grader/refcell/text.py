"""The ways in which refcell compares and fills in text that people have typed."""

import re
import unicodedata
from collections.abc import Mapping

_MATHS = r"[+*<>=~^]|(?<=\d)\.(?=\d)|(?<![^\W_])-(?=\d)"


def without_spaces(text: str) -> str:
    """For code, where letter case matters."""
    return "".join(text.split())


def caseless(text: str) -> str:
    """For ids: no letter case and no spaces. Draws are seeded with it, so it must not change."""
    return without_spaces(unicodedata.normalize("NFKC", text).casefold())


def id_key(text: str) -> str:
    """For matching the ids in two files: no letter case, and no zeros before a number.

    Spreadsheets drop such zeros. Spaces count, since `Sam Lee` need not be the user `samlee`.
    """
    return text.lstrip("0") if text.isdigit() else text.casefold()


def without_accents(text: str) -> str:
    """Takes the accents off Latin letters. In other scripts, marks tell words apart."""
    bare = re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare)


def simplified(text: str, keep_maths: bool = False) -> str:
    """For names, titles and labels: no letter case, accents, spaces or punctuation.

    With `keep_maths`, a formula's operators, a decimal point and a minus sign are kept.
    """
    text = without_accents(unicodedata.normalize("NFKC", text)).casefold()
    maths = {found.start() for found in re.finditer(_MATHS, text)} if keep_maths else ()
    return "".join(
        letter
        for at, letter in enumerate(text)
        if at in maths or unicodedata.category(letter)[0] in "LNM"
    )


def with_quantities(prompt: str, quantities: Mapping[str, object]) -> str:
    """The prompt with a student's numbers. Other braces, as in LaTeX, are left alone."""
    return re.sub(r"\{(\w+)\}", lambda found: str(quantities.get(found[1], found[0])), prompt)
