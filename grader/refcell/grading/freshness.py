"""Tells whether stored work on a submission still holds."""

from refcell.files import digest
from refcell.grading.intake import submission_digest
from refcell.grading.plan import GradingPlan
from refcell.grading.result import Result
from refcell.grading.run import Run


def stamp_of(plan: GradingPlan, student: str) -> str:
    """Changes when the notebook has to be executed again. A corrected key does not change it."""
    course = plan.course
    files = submission_digest(course.submitted(plan.name, student), course.settings.limits)
    release = digest(map(str.encode, [plan.released.draw_digest, *plan.released.questions]))
    return f"{files}-{release}"


def ran_as_it_would_now(plan: GradingPlan, stored: Run | Result, stamp: str) -> bool:
    same_limits = stored.limits is None or stored.limits == plan.course.settings.limits.model_dump()
    return stored.stamp == stamp and same_limits


def is_current(plan: GradingPlan, result: Result, stamp: str) -> bool:
    return ran_as_it_would_now(plan, result, stamp) and result.plan == plan.digest
