"""Provides a course on indicator variables in regression, with a checker that names mistakes."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from refcell.public import *  # noqa: F403
else:
    # The names load on first use, so that the command line starts without pandas.

    def __getattr__(name: str) -> object:
        if name == "__all__" or not name.startswith("_"):
            public = import_module("refcell.public")
            if name in ("__all__", *public.__all__):
                return getattr(public, name)
        raise AttributeError(f"module 'refcell' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return import_module("refcell.public").__all__
