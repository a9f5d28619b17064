"""Guesses how a learner's axes are scaled if they plotted in other units, such as g for kg."""

import numpy as np

from refcell.answers.plot.drawing import UNSEEN, Panel

SAME_UNITS = 0.05  # in powers of ten: other rows or jitter can change the size by this much


def unit_factors(given: Panel, right: Panel) -> list[tuple[float, float]]:
    """Lists the (x, y) scale factors to try, in case the learner plotted in other units."""
    sizes = np.array([_size(given), _size(right)])
    if not (sizes > 1e-30).all():
        return []
    powers = np.log10(sizes[0] / sizes[1])
    guesses = [10 ** powers.round(), 10 ** (powers.round() * [1, 0])]
    if right.fits:  # with no lines, a multiple may be another quantity altogether
        x, y = 10 ** np.where(np.abs(powers) < SAME_UNITS, 0, powers)
        guesses += [(_from_slopes(given, right, x, y), y), (x, y)]
    return list(dict.fromkeys((x, y) for x, y in guesses if (x, y) != (1, 1)))


def _from_slopes(given: Panel, right: Panel, x: float, y: float) -> float:
    """Refines a guess at the units of the learner's x axis, by comparing the slopes of lines.

    `x` and `y` are the guessed ratios of the learner's values to the right ones, such as 1000 for g
    instead of kg. It compares a learner's line with a right line that has the same intercept after
    rescaling, and returns the improved `x`.
    """
    exact = (
        y * fit.slope / line.slope
        for fit in right.fits
        for line in given.lines
        if line.slope and abs(line.intercept / y - fit.intercept) < UNSEEN * right.height
    )
    return next((each for each in exact if x != 1 and abs(each / x - 1) < 0.05), x)


def _size(panel: Panel) -> np.ndarray:
    """Returns the mean distance from zero along each axis, of the points or else of the lines."""
    lines = [np.c_[line.x, line.y] for line in panel.lines]
    return np.abs(panel.xy if panel.clouds else np.vstack([np.zeros((1, 2)), *lines])).mean(axis=0)
