"""Provides standard regression calculations that can also make learners' usual mistakes (slips).

An exercise's `procedure` restates its solution with these functions. The checker runs it once for
each slip, and names the slip that reproduces a wrong answer. slips.py says how that works.
"""

from refcell.procedures.comparisons import f_test, lr_test
from refcell.procedures.distances import rms_gaps, rms_gaps_to
from refcell.procedures.estimates import change, fitted, gap, line, lines, slope, slope_gap
from refcell.procedures.inference import interval, rejects, t_test
from refcell.procedures.models import alone, filtered, fit, replacing
from refcell.procedures.odds import log, log_odds, odds, odds_ratio, on_log_scale, probability
from refcell.procedures.residuals import breusch_pagan, group_sds, reset, residual_sd, shapiro

__all__ = [
    "alone", "breusch_pagan", "change", "f_test", "filtered", "fit", "fitted", "gap", "group_sds",
    "interval", "line", "lines", "log", "log_odds", "lr_test", "odds", "odds_ratio", "on_log_scale",
    "probability", "rejects", "replacing", "reset", "residual_sd", "rms_gaps", "rms_gaps_to",
    "shapiro", "slope", "slope_gap", "t_test",
]  # fmt: skip
