"""Compares one set of axes with the reference's, part by part."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refcell.answers.plot.drawing import UNSEEN, Line, Panel
from refcell.answers.plot.labels import are_swapped
from refcell.answers.plot.legend import legend_fault, named_groups
from refcell.answers.plot.points import has_points
from refcell.answers.verdict import Verdict, wrong

NEARLY = 3  # times the allowed gap


@dataclass(frozen=True)
class Part:
    weight: float
    share: float  # of that weight, earned
    fault: Verdict | None


def _all_or_nothing(weight: float, fault: Verdict | None) -> Part:
    return Part(weight, float(fault is None), fault)


@dataclass(frozen=True, eq=False)
class Comparison:
    given: Panel
    right: Panel
    points: bool
    legend: bool
    axis_labels: bool

    @cached_property
    def gaps(self) -> np.ndarray:
        """A row for each line of the reference, and a column for each of the learner's."""
        fits, drawn = self.right.fits, self.given.lines
        gaps = [fit.gap_to(line, self.right.height) for fit in fits for line in drawn]
        return np.reshape(gaps, (len(fits), len(drawn)))

    @cached_property
    def copies(self) -> dict[Line, list[Line]]:
        """The learner's lines that lie on each of the reference's."""
        return {
            fit: [line for line, gap in zip(self.given.lines, row, strict=True) if gap <= 1]
            for fit, row in zip(self.right.fits, self.gaps, strict=True)
        }

    @cached_property
    def found(self) -> int:
        """How many of the reference's lines are drawn. One line cannot stand for two."""
        distinct = {line for lines in self.copies.values() for line in lines}
        return min(sum(map(bool, self.copies.values())), len(distinct))

    @cached_property
    def strays(self) -> list[Line]:
        """The learner's other lines, but for level guides."""
        placed = {line for lines in self.copies.values() for line in lines}
        return [line for line in self.given.lines if line not in placed and not line.guide]

    @cached_property
    def has_points(self) -> bool:
        return bool(self.right.clouds) and has_points(self.given.clouds, self.right.xy)

    @cached_property
    def parts(self) -> list[Part]:
        return list(self._parts())

    def _parts(self) -> Iterator[Part]:
        fits = len(self.right.fits)
        if fits:
            fault = self._line_fault()
            shotgun = fault and fault.mistake == "too-many-lines"
            yield Part(6, 0 if shotgun else self.found / fits, fault)
        if self.right.clouds and (self.points or not fits):
            yield _all_or_nothing(2 if fits else 8, self._point_fault())
        if self.legend and named_groups(self.right):
            yield _all_or_nothing(1, legend_fault(self.given, self.right, self.copies))
        if self.axis_labels:
            yield _all_or_nothing(1, self._label_fault())

    @property
    def credit(self) -> float:
        """A legend and labels earn nothing on a plot that shows nothing right."""
        if not self.found and not self.has_points:
            return 0.0
        total = sum(part.weight for part in self.parts)
        return sum(part.weight * part.share for part in self.parts) / total

    @property
    def fault(self) -> Verdict | None:
        return next((part.fault for part in self.parts if part.fault), None)

    def _line_fault(self) -> Verdict | None:
        fits, strays = self.right.fits, self.strays
        if self.found == len(fits):
            if len(strays) <= 4 * len(fits) + 2:  # room for two bands round each line
                return None
            return wrong("plot.too-many-lines")
        if not strays:
            return wrong("plot.some-lines" if self.found else "plot.no-lines", found=self.found)
        if any(_zigzags(line, self.right.height) for line in strays):
            return wrong("plot.zigzag")
        return self._wrong_lines()

    def _wrong_lines(self) -> Verdict:
        fits, drawn = self.right.fits, [line for line in self.given.lines if not line.guide]
        if len(fits) > 1 and len(drawn) == 1:
            return wrong("plot.one-line")
        if self._parallel(drawn) and not self._parallel(fits) and len(fits) > 1:
            return wrong("plot.parallel")
        if self._parallel(fits) and not self._parallel(drawn) and all(d.straight for d in drawn):
            return wrong("plot.not-parallel")
        if (self.gaps.min(axis=1) < NEARLY).all():
            return wrong("plot.lines-near")
        return wrong(
            "plot.some-lines-away" if self.found else "plot.lines-away",
            pattern="lines away from the fit",
        )

    def _parallel(self, lines: list[Line]) -> bool:
        if len(lines) < 2 or not all(line.straight for line in lines):
            return False
        width = np.ptp(np.concatenate([fit.x for fit in self.right.fits]))
        return bool(np.ptp([line.slope for line in lines]) * width < UNSEEN * self.right.height)

    def _point_fault(self) -> Verdict | None:
        if self.has_points:
            return None
        count, wanted = len(self.given.xy), len(self.right.xy)
        if not count:
            return wrong("plot.no-points")
        if count == wanted:
            return wrong("plot.other-points")
        return wrong("plot.more-points" if count > wanted else "plot.fewer-points", count=count)

    def _label_fault(self) -> Verdict | None:
        labels = self.given.x_label, self.given.y_label
        if are_swapped(labels, (self.right.x_label, self.right.y_label)):
            return wrong("plot.labels-swapped")
        return unlabelled(self.given)


def unlabelled(panel: Panel) -> Verdict | None:
    for axis, label in (("x", panel.x_label), ("y", panel.y_label)):
        if not label:
            return wrong("plot.label-missing", axis=axis)
    return None


def _zigzags(line: Line, height: float) -> bool:
    steps = np.diff(line.y)
    directions = np.sign(steps[np.abs(steps) > UNSEEN * height])
    return bool(np.count_nonzero(np.diff(directions)) > 4)
