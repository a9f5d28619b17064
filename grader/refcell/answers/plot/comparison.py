"""Compares one set of axes with the reference's, part by part."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refcell.answers.kind import wrong
from refcell.answers.plot.drawing import UNSEEN, Line, Panel
from refcell.answers.plot.labels import are_swapped
from refcell.answers.plot.legend import legend_fault, named_groups
from refcell.answers.plot.points import has_points
from refcell.answers.verdict import Verdict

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
            return wrong(
                "There are so many other lines that a reader cannot pick out the fitted ones.",
                "too-many-lines",
            )
        if not strays:
            some = f"only {self.found} of the lines" if self.found else "none of the lines"
            return wrong(
                f"The plot has {some} that the question asks for. Every group needs its line, "
                "and that includes the reference level, which has no coefficient of its own.",
                "line-missing",
            )
        if any(_zigzags(line, self.right.height) for line in strays):
            return wrong(
                "One of your lines zigzags, because it joins points from different groups, or "
                "the data themselves. Draw each group's fitted values with its own call.",
                "line-zigzags",
            )
        return self._wrong_lines()

    def _wrong_lines(self) -> Verdict:
        fits, drawn = self.right.fits, [line for line in self.given.lines if not line.guide]
        if len(fits) > 1 and len(drawn) == 1:
            return wrong("The plot has one line, but each group needs its own.", "line-missing")
        if self._parallel(drawn) and not self._parallel(fits) and len(fits) > 1:
            return wrong(
                "Your lines are parallel, but in this model each group has its own slope. Check "
                "which model you drew, and that each slope includes its shift.",
                "lines-parallel",
            )
        if self._parallel(fits) and not self._parallel(drawn) and all(d.straight for d in drawn):
            return wrong(
                "Your lines have different slopes, but in this model the groups share one. Draw "
                "the model's lines, rather than a separate fit to each group.",
                "lines-not-parallel",
            )
        if (self.gaps.min(axis=1) < NEARLY).all():
            return wrong(
                "Your lines are close to the fitted ones, but not on them. Use unrounded "
                "coefficients, from a fit to the right rows, made before any jitter.",
                "lines-off",
            )
        which = "Some of your lines are" if self.found else "What you drew is"
        return wrong(
            f"{which} not on the model's fit. `predict` gives the heights safely; by hand, add "
            "each group's shifts to the reference level's intercept and slope.",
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
            return wrong("The data are not on the plot. Add them with `scatter`.", "points-missing")
        if count == wanted:
            return wrong(
                "The points are not where they should be. Check what is on each axis, and keep "
                "any jitter small.",
                "wrong-points",
            )
        return wrong(
            f"The plot has {count:,} points, which is {'more' if count > wanted else 'fewer'} "
            "than the question is about. Check which rows you drew.",
            "wrong-points",
        )

    def _label_fault(self) -> Verdict | None:
        labels = self.given.x_label, self.given.y_label
        if are_swapped(labels, (self.right.x_label, self.right.y_label)):
            return wrong("Each axis has the other's label.", "labels-swapped")
        return unlabelled(self.given)


def unlabelled(panel: Panel) -> Verdict | None:
    for axis, label in (("x", panel.x_label), ("y", panel.y_label)):
        if not label:
            return wrong(
                f"The {axis} axis has no label. Say what it shows, and in what units, with "
                f"`ax.set_{axis}label`.",
                "labels-missing",
            )
    return None


def _zigzags(line: Line, height: float) -> bool:
    steps = np.diff(line.y)
    directions = np.sign(steps[np.abs(steps) > UNSEEN * height])
    return bool(np.count_nonzero(np.diff(directions)) > 4)
