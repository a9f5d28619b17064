"""Matches the lines on a learner's plot with the lines on the right plot."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refcell.answers.plot.drawing import UNSEEN, Line, Panel, least_squares_line


@dataclass(frozen=True, eq=False)
class LineMatch:
    given: Panel
    right: Panel

    @cached_property
    def gaps(self) -> np.ndarray:
        """Gives the gap between each right line (rows) and each of the learner's (columns)."""
        fits, drawn = self.right.fits, self.given.lines
        gaps = [fit.gap_to(line, self.right.height) for fit in fits for line in drawn]
        return np.reshape(gaps, (len(fits), len(drawn)))

    @cached_property
    def copies(self) -> dict[Line, list[Line]]:
        """Maps each right line to the learner's lines that lie on it."""
        return {
            fit: [line for line, gap in zip(self.given.lines, row, strict=True) if gap <= 1]
            for fit, row in zip(self.right.fits, self.gaps, strict=True)
        }

    @cached_property
    def found(self) -> int:
        """Counts the right lines that the learner drew. One drawn line cannot count for two."""
        distinct = {line for lines in self.copies.values() for line in lines}
        return min(sum(map(bool, self.copies.values())), len(distinct))

    @cached_property
    def missing(self) -> list[Line]:
        return [fit for fit, lines in self.copies.items() if not lines]

    @cached_property
    def strays(self) -> list[Line]:
        """Lists the learner's lines that match no right line, apart from horizontal guides."""
        placed = {line for lines in self.copies.values() for line in lines}
        return [line for line in self.given.lines if line not in placed and not line.guide]

    @cached_property
    def unpooled(self) -> list[Line]:
        """Lists the learner's unmatched lines, apart from the fit through all the points."""
        pooled = least_squares_line(self.right.xy) if self.strays else None
        height = self.right.height
        return [line for line in self.strays if not pooled or pooled.gap_to(line, height) > 1]

    def are_parallel(self, lines: list[Line]) -> bool:
        if len(lines) < 2 or not all(line.straight for line in lines):
            return False
        width = np.ptp(np.concatenate([fit.x for fit in self.right.fits]))
        return bool(np.ptp([line.slope for line in lines]) * width < UNSEEN * self.right.height)
