"""The one list of the systems that refcell can read."""

from refcell.lms.blackboard import Blackboard
from refcell.lms.brightspace import Brightspace
from refcell.lms.canvas import Canvas
from refcell.lms.moodle import Moodle
from refcell.lms.plain import Plain
from refcell.lms.system import System

# A gradebook is offered to these in order, and a download in reverse order, so that the loosest
# tests come last: Moodle's for a translated worksheet, and Canvas's for its file names.
SYSTEMS: tuple[System, ...] = (Canvas(), Brightspace(), Blackboard(), Moodle())
PLAIN: System = Plain()  # takes whatever none of them recognises


def system_named(name: str) -> System:
    """The system with this name. Work from the exchange, or with no receipt, counts as plain."""
    return next((system for system in SYSTEMS if system.name == name), PLAIN)
