"""Tells whether stored work on a submission still holds."""

from refcell.grading.marking.result import Result
from refcell.grading.scheme import Scheme
from refcell.grading.submission.intake import submission_digest
from refcell.grading.submission.run import Run
from refcell.learner.paper import digest


def stamp_of(scheme: Scheme, student: str) -> str:
    """Changes when the notebook has to be executed again. A corrected key does not change it."""
    course = scheme.course
    files = submission_digest(course.submitted(scheme.name, student), course.settings.limits)
    release = digest(map(str.encode, [scheme.released.draw_digest, *scheme.released.questions]))
    return f"{files}-{release}"


def ran_as_it_would_now(scheme: Scheme, stored: Run | Result, stamp: str) -> bool:
    same_limits = (
        stored.limits is None or stored.limits == scheme.course.settings.limits.model_dump()
    )
    return stored.stamp == stamp and same_limits


def is_current(scheme: Scheme, result: Result, stamp: str) -> bool:
    return ran_as_it_would_now(scheme, result, stamp) and result.scheme == scheme.digest
