"""The address at which every course's own nbgrader_config.py finds `configure`.

It is part of the stored format, so it cannot move. Nothing in refcell imports it.
"""

from refcell.course.nbgrader_config import configure

__all__ = ["configure"]
