"""Defines the errors that refcell raises, and a logger for errors that it catches."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

log = logging.getLogger("refcell")
log.addHandler(logging.NullHandler())  # or Python would print tracebacks into a notebook


class RefcellError(Exception):
    """Raised for bad input or set-up. Its message is shown without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """Returns the lines that IPython shows in place of a traceback."""
        return [str(self)]


class GradebookUnavailable(RefcellError):
    """Raised when the gradebook cannot be used for now, as when it is busy or the disk is full."""


def unknown(what: str, name: object, known: Iterable[str]) -> RefcellError:
    """Builds the error for a mistyped name, which lists `known` and suggests the closest."""
    names = list(known)
    nearest = get_close_matches(str(name), names, n=1)
    guess = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return RefcellError(f"There is no {what} {name!r}.{guess} Choose from: {', '.join(names)}.")


class LibraryChanged(Exception):
    """Raised when an undocumented part of a library is not as refcell expects."""


@contextmanager
def relies_on(library: str) -> Iterator[None]:
    """Wraps a `with` block that uses a library's internals, raising LibraryChanged if it fails."""
    try:
        yield
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise LibraryChanged(f"refcell cannot work with this {library} ({cause}).") from error
