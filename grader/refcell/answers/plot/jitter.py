"""Checks that a plot's points are jittered as the question asks: along x only, and not too far."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from refcell.answers.plot.demands import Demands
from refcell.answers.plot.drawing import Panel
from refcell.answers.plot.points import same_cloud, same_heights
from refcell.answers.verdict import Diagnosis, diagnosis

VISIBLE = 0.05  # the least jitter that counts, as a share of the limit
MOST_BEYOND = 0.15  # the share of points that may pass the limit, as the tails of normal noise do


def _off_grid(x: np.ndarray, step: float) -> np.ndarray:
    return x - step * np.round(x / step)


def unjittered(right: Panel, demands: Demands) -> Panel | None:
    """Returns the right plot with the jitter removed from its points.

    Returns None if the original positions cannot be told, as when the model was fitted to jittered
    values.
    """
    step = demands.recorded_to
    if np.abs(_off_grid(right.xy[:, 0], step)).max(initial=0) > 1.001 * demands.jitter:
        return None
    clouds = (
        replace(cloud, xy=cloud.xy - np.outer(_off_grid(cloud.xy[:, 0], step), [1, 0]))
        for cloud in right.clouds
    )
    return replace(right, clouds=tuple(clouds))


def _paired_x(xy: np.ndarray) -> np.ndarray:
    """Returns the x values sorted by y, to pair up two sets of points with the same y."""
    return xy[np.lexsort(xy.T), 0]


def same_but_for_jitter(drawn: np.ndarray, wanted: np.ndarray) -> bool:
    """True if the drawn points are the wanted ones, even with heavy random noise along x."""
    if same_cloud(drawn, wanted):
        return True
    if not same_heights(drawn, wanted):
        return False
    mine, recorded = _paired_x(drawn), _paired_x(wanted)
    moves = mine - recorded
    is_noise = abs(moves.mean()) < moves.std() and np.ptp(mine) > np.ptp(recorded)
    return bool(is_noise and np.corrcoef(mine, recorded)[0, 1] > 0.3)


def jitter_faults(
    given: Panel, drawn: np.ndarray, recorded: np.ndarray | None, demands: Demands
) -> Iterator[Diagnosis]:
    """Yields a diagnosis if the learner's points `drawn` are not jittered as the question asks.

    `recorded` has the same points before any jitter, or is None if those are not known.
    """
    step, least = demands.recorded_to, VISIBLE * demands.jitter
    y_moved = recorded is not None and not same_heights(drawn, recorded)
    if np.abs(_off_grid(drawn[:, 0], step)).max() < least:
        yield diagnosis("plot.jitter-wrong-axis" if y_moved else "plot.no-jitter")
    elif y_moved:
        yield diagnosis("plot.jitter-both-axes")
    elif all(np.ptp(_off_grid(cloud.xy[:, 0], step)) < least for cloud in given.clouds):
        yield diagnosis("plot.jitter-one-number")
    elif recorded is not None:
        moves = _paired_x(drawn) - _paired_x(recorded)
        if np.mean(np.abs(moves) > 1.01 * demands.jitter) > MOST_BEYOND:
            yield diagnosis("plot.jitter-too-large", limit=demands.jitter)
