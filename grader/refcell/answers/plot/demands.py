"""Lists what a question can require of a plot, besides its lines."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Demands:
    """Says which features of a plot are judged. The prompt must ask for each of them."""

    points: bool = True
    legend: bool = True
    axis_labels: bool = True
    groups: bool = False  # a colour or a marker for each group of points
    jitter: float = 0.0  # x must be jittered, by no more than this
    recorded_to: float = 0.0  # the step between recorded values of x, used to undo the jitter
    other_lines: bool = True  # False when choosing the lines is part of the question
    panels: bool = True  # False when everything must be on one set of axes
    zero_line: bool = False  # a horizontal line at zero, as on a plot of residuals
