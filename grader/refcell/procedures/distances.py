"""Measures how far apart lines are, as the root mean square (RMS) of the gaps between their
heights.

A table of lines has a row for each group, and the columns `intercept` and `slope`. The lines are
compared at the predictor's values `at`, which are indexed by the group that each belongs to.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from refcell.procedures.slips import choose, once, slipped


def rms_gaps(lines: pd.DataFrame, at: pd.Series) -> pd.DataFrame:
    """Returns the table of RMS gaps between all pairs of lines, at the predictor values `at`."""
    ways = _ways(lines, lines, at)
    table = choose(ways["right"], _slips_among(ways))
    return pd.DataFrame(table, lines.index, lines.index)


def rms_gaps_to(
    other: Mapping[str, float], lines: pd.DataFrame, at: pd.Series, as_in: pd.DataFrame
) -> pd.Series:
    """Returns the root mean square gap from each of `lines` to the line `other`.

    `as_in` is the learner's table of gaps from an earlier exercise. If that table came from a wrong
    formula, the same formula is used here, so that the mistake loses points only once.
    """
    earlier = as_in.reindex(index=lines.index, columns=lines.index).to_numpy(dtype=float)
    misses = {way: np.abs(table - earlier).max() for way, table in _ways(lines, lines, at).items()}
    nearest = min(misses, key=misses.__getitem__)
    used = nearest if misses[nearest] < 0.01 * np.abs(earlier).max() else "right"
    ways = _ways(lines, pd.DataFrame([other]), at)
    gaps = pd.Series(choose(ways[used], _slips_among(ways))[:, 0], lines.index)
    return gaps.iloc[1:] if slipped("first-line-left-out", level=gaps.index[0]) else gaps


def _slips_among(ways: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {way: table for way, table in ways.items() if way != "right"}


def _ways(lines: pd.DataFrame, others: pd.DataFrame, at: pd.Series) -> dict[str, np.ndarray]:
    """Computes the distances from `lines` to `others` by the right formula and by each wrong one.

    The tables are keyed by "right" or by the name of the mistake.
    """
    shift, tilt = (
        np.subtract.outer(lines[part].to_numpy(float), others[part].to_numpy(float))[..., None]
        for part in ("intercept", "slope")
    )

    def measured() -> dict[str, np.ndarray]:
        x = at.to_numpy(float)
        gaps, n = shift + tilt * x, len(x)
        in_row = np.array([at.index == name for name in lines.index])[:, None]
        in_column = np.array([at.index == name for name in others.index])[None]
        right = _rms(gaps)
        return {
            "right": right,
            "root-forgotten": right**2,
            "mean-absolute-gap": np.abs(gaps).mean(axis=2),
            "mean-gap": gaps.mean(axis=2),
            "size-of-mean-gap": np.abs(gaps.mean(axis=2)),
            "widest-gap": np.abs(gaps).max(axis=2),
            "squares-summed": right * np.sqrt(n),
            "root-before-mean": right / np.sqrt(n),
            "squares-over-n-minus-1": right * np.sqrt(n / (n - 1)),
            "sd-of-gaps": gaps.std(axis=2),
            "sample-sd-of-gaps": gaps.std(axis=2, ddof=1),
            "gaps-without-intercepts": _rms(tilt * x),
            "gaps-at-distinct-values": _rms(shift + tilt * np.unique(x)),
            "gaps-on-grid": _rms(shift + tilt * np.linspace(x.min(), x.max(), 100)),
            "gaps-at-own-values": _rms(gaps, in_row),
            "gaps-at-both-groups-values": _rms(gaps, in_row | in_column),
        }

    return once(("distances", shift.tobytes(), tilt.tobytes(), len(at)), measured)


def _rms(gaps: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
    return np.sqrt(np.mean(gaps**2, axis=2, where=among))
