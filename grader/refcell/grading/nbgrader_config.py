"""Re-exports `configure`, which every course's own nbgrader_config.py imports from here.

Those files are the users', so this module cannot move. Nothing in refcell imports it.
"""

from refcell.course.nbgrader_config import configure

__all__ = ["configure"]
