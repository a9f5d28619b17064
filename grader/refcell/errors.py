"""The one error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class RefcellError(Exception):
    """Bad input or set-up. The message names the cause and is shown without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [str(self)]


def unknown(what: str, name: object, known: Iterable[str]) -> RefcellError:
    """The error for a mistyped name, with the nearest name and the full list."""
    names = list(known)
    nearest = get_close_matches(str(name), names, n=1)
    guess = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return RefcellError(f"There is no {what} {name!r}.{guess} Choose from: {', '.join(names)}.")
