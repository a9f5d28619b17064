"""A plot, judged by where its lines and points are and by what its legend and labels say."""

from dataclasses import dataclass
from typing import Any

from refcell.answers.evidence import Evidence
from refcell.answers.kind import Kind, Reference
from refcell.answers.plot.comparison import Comparison, unlabelled
from refcell.answers.plot.drawing import Panel, overlaid, read_panels
from refcell.answers.plot.legend import named_lines
from refcell.answers.reading import sort_of
from refcell.answers.verdict import Malformed, Verdict, partly, wrong
from refcell.errors import RefcellError


@dataclass(frozen=True)
class Plot(Kind[list[Panel]]):
    """Each option asks for that part of the reference solution's plot. Its lines always count."""

    points: bool = True
    legend: bool = True
    axis_labels: bool = True

    def instruction(self) -> str:
        return f"{'Label both axes. ' if self.axis_labels else ''}Hand in the axes, `ax`."

    def read(self, evidence: Evidence) -> list[Panel]:
        if evidence["type"] != "plot":
            raise Malformed("plot.not-a-plot", **sort_of(evidence))
        if not (panels := read_panels(evidence)):
            raise Malformed("plot.empty")
        return panels

    def expect(self, answer: Any) -> list[Panel]:
        panels = super().expect(answer)
        if not all(panel.lines or panel.clouds for panel in panels):
            raise RefcellError("a plot is judged by its lines and points, and this has neither")
        return panels

    def _compare(self, given: list[Panel], expected: list[Panel]) -> list[Comparison]:
        """Each panel of the reference, against whichever of the learner's does best."""
        options = [*given, overlaid(given)] if len(given) > 1 else given
        return [
            max(
                (Comparison(p, right, self.points, self.legend, self.axis_labels) for p in options),
                key=lambda comparison: comparison.credit,
            )
            for right in expected
        ]

    def matches(self, given: list[Panel], expected: list[Panel]) -> bool:
        return not any(each.fault for each in self._compare(given, expected))

    def coincidence(self, given: list[Panel], mistaken: list[Panel]) -> float | None:
        """The mistake is in what is drawn, whatever the labels say."""
        drawn = all(
            each.found == len(each.right.fits) and not each.strays
            if each.right.fits
            else each.has_points
            for each in self._compare(given, mistaken)
        )
        return 0.0 if drawn else None

    def _share(self, given: list[Panel], expected: list[Panel]) -> float:
        comparisons = self._compare(given, expected)
        return min(round(sum(each.credit for each in comparisons) / len(comparisons), 2), 0.95)

    def screen(self, given: list[Panel]) -> Verdict | None:
        return unlabelled(overlaid(given)) if self.axis_labels else None

    def diagnose(self, given: list[Panel], reference: Reference) -> Verdict:
        faulty = next(each for each in self._compare(given, reference.reading) if each.fault)
        turned = Comparison(faulty.given.transposed(), faulty.right, False, False, False)
        if not faulty.credit and turned.credit:
            return wrong("plot.axes-swapped")
        assert faulty.fault
        return partly(self._share(given, reference.reading), faulty.fault)

    def describe(self, expected: list[Panel]) -> str:
        return "; ".join(map(_described, expected))


def _described(panel: Panel) -> str:
    names = {line: name for name, lines in named_lines(panel).items() for line in lines}
    parts = [f"{panel.y_label or 'y'} against {panel.x_label or 'x'}", f"{len(panel.xy)} points"]
    for line in panel.fits:
        intercept = line.y[0] - line.slope * line.x[0]
        shape = f"{intercept:.4g} {line.slope:+.4g}x" if line.straight else "a curve"
        parts.append(f"{names.get(line, 'line')}: {shape}")
    return ", ".join(parts)
