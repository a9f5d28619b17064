"""The kinds of answer."""

from refcell.core.kinds.base import Kind

__all__ = ["Kind"]
