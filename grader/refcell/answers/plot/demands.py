"""What a question can ask of a plot, besides its lines."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Demands:
    """Each is judged against the reference solution's plot, so the prompt must ask for it."""

    points: bool = True
    legend: bool = True
    axis_labels: bool = True
    groups: bool = False  # a colour or a marker for each group of points
    jitter: float = 0.0  # x must be jittered, by no more than this
    recorded_to: float = 0.0  # the step between values of x, which tells where they were before
    other_lines: bool = True  # False when choosing the lines is part of the question
    panels: bool = True  # False when everything must be on one set of axes
    zero_line: bool = False  # a horizontal line at zero, as on a plot of residuals
