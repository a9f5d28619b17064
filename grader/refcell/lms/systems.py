"""Lists the systems that refcell can read."""

from refcell.lms.blackboard import Blackboard
from refcell.lms.brightspace import Brightspace
from refcell.lms.canvas import Canvas
from refcell.lms.gradescope import Gradescope
from refcell.lms.moodle import Moodle, MoodleGrades
from refcell.lms.plain import Plain
from refcell.lms.system import System

# A gradebook is offered to these in order, and a download in reverse order, so that the loosest
# tests come last: Moodle's for a translated worksheet, and Canvas's for its file names.
SYSTEMS: tuple[System, ...] = (Canvas(), Gradescope(), Brightspace(), Blackboard(), Moodle())
PLAIN: System = Plain()  # takes whatever none of them recognises
GRADEBOOK_READERS: tuple[System, ...] = (*SYSTEMS, MoodleGrades(), PLAIN)


def system_named(name: str) -> System:
    """Returns the LMS with this name, or the `Plain` system if no LMS has that name."""
    return next((system for system in SYSTEMS if system.name == name), PLAIN)
