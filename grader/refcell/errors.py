"""The errors that refcell raises, and the log of those that it survives."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

log = logging.getLogger("refcell")
log.addHandler(logging.NullHandler())  # or Python would print tracebacks into a notebook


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


class LibraryChanged(Exception):
    """An undocumented part of a library is not as refcell expects. It is never a user's fault."""


@contextmanager
def relies_on(library: str) -> Iterator[None]:
    """Turns any error from a use of the library's internals into a LibraryChanged."""
    try:
        yield
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise LibraryChanged(f"refcell cannot work with this {library} ({cause}).") from error
