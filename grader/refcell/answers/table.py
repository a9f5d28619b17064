"""A table or an indicator matrix, with its columns in any order."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from refcell.answers.evidence import Evidence
from refcell.answers.grid import Column, Grid, alignments, is_text, read_grid
from refcell.answers.kind import Reference
from refcell.answers.names import pair_names, simplified_label
from refcell.answers.number import Number, NumericAnswer
from refcell.answers.precision import Precise
from refcell.answers.reading import short_name
from refcell.answers.verdict import Verdict, after, diagnosis, partly, wrong


@dataclass(frozen=True)
class Layout:
    """The learner's table with its rows, and as many columns as can be, matched to another's."""

    given: Grid
    expected: Grid
    pairs: dict[int, int]  # an expected column's position, and the given column's
    faults: list[tuple[int, int]]  # the cells that differ, as expected column and row

    def missing(self) -> list[int]:
        return [i for i in range(len(self.expected.columns)) if i not in self.pairs]

    def extra(self) -> list[int]:
        """A spare column of labels does no harm."""
        spare = set(range(len(self.given.columns))) - set(self.pairs.values())
        return [j for j in sorted(spare) if not is_text(self.given.columns[j])]

    def distance(self) -> tuple[int, int]:
        return len(self.missing()) + len(self.extra()), len(self.faults)


@dataclass(frozen=True)
class Table(Precise[Grid]):
    usual: ClassVar[tuple[str, int]] = ("decimals", 3)

    @property
    def cell(self) -> Number:
        return Number(self.decimals, self.digits)

    def instruction(self) -> str:
        text = "Give a DataFrame, with its columns in any order"
        return f"{text}." if self.decimals == 0 else f"{text} and numbers {self.precision()}."

    def read(self, evidence: Evidence) -> Grid:
        return read_grid(evidence)

    def _differences(self, given: Column, expected: Column) -> Iterator[int]:
        whole = all(isinstance(cell, float) and cell.is_integer() for cell in expected)
        for row, (a, b) in enumerate(zip(given, expected, strict=True)):
            if isinstance(a, float) and isinstance(b, float):
                same = abs(a - b) < 1e-6 if whole else self.agrees(a, b)
            else:
                same = type(a) is type(b) and simplified_label(str(a)) == simplified_label(str(b))
            if not same:
                yield row

    def _layout(self, given: Grid, expected: Grid) -> Layout:
        # Columns 0, 1, 2 of an array are not named after any levels 0, 1, 2.
        unnamed = given.names == tuple(map(str, range(len(given.names))))
        pairs = {} if unnamed else pair_names(expected.names, given.names)
        # A column under a name of the learner's own is known by what it holds, unless that name
        # is another level's.
        levels = pair_names(expected.rows, given.names) if expected.labelled else {}
        free = [j for j in range(len(given.names)) if j not in (*pairs.values(), *levels.values())]
        if not pairs and levels and not pair_names(expected.rows, expected.names):
            free = list(range(len(given.names))) if expected.is_indicator else free
        for i, column in enumerate(expected.columns):
            for j in free if i not in pairs else ():
                if next(self._differences(given.columns[j], column), None) is None:
                    pairs[i] = j
                    free.remove(j)
                    break
        left = [i for i in range(len(expected.columns)) if i not in pairs]
        if len(left) == len(free) and not expected.is_indicator:
            pairs |= dict(zip(left, free, strict=True))
        faults = [
            (i, row)
            for i, j in sorted(pairs.items())
            for row in self._differences(given.columns[j], expected.columns[i])
        ]
        return Layout(given, expected, pairs, faults)

    def _layouts(self, given: Grid, expected: Grid) -> Iterator[Layout]:
        if len(given.columns) > 2 * max(len(expected.columns), len(expected.rows)) + 50:
            return
        given, expected = given.keyed(), expected.keyed()
        views = [(given, expected)]
        if len(given.columns) == len(expected.columns) + 1:
            views.append((given.keyed_by_number(), expected))
        if len(expected.columns) == len(given.columns) + 1:
            views.append((given, expected.keyed_by_number()))
        # A key that moved between the index and a column must still be the same key.
        views[1:] = [(a, b) for a, b in views[1:] if sorted(a.rows) == sorted(b.rows)]
        across = given.transposed()
        named = expected.labelled and len(pair_names(expected.rows, across.rows)) == len(
            across.rows
        )
        if (named and not expected.is_indicator) or (len(across.rows), len(expected.columns)) == (
            len(expected.rows),
            1,
        ):
            views.append((across, expected))
        for theirs, ours in views:
            for aligned in alignments(theirs, ours):
                yield self._layout(aligned, ours)

    def _best(self, given: Grid, expected: Grid) -> Layout | None:
        return min(self._layouts(given, expected), key=Layout.distance, default=None)

    def matches(self, given: Grid, expected: Grid) -> bool:
        return any(layout.distance() == (0, 0) for layout in self._layouts(given, expected))

    def _share(self, given: Grid, expected: Grid) -> float:
        """The share of the cells that are right. A coding is right or wrong as a whole."""
        layout = self._best(given, expected)
        if layout is None or layout.expected.is_indicator:
            return 0.0
        rows = len(layout.expected.rows)
        columns = len(layout.expected.columns) + len(layout.extra())
        return (len(layout.pairs) * rows - len(layout.faults)) / (columns * rows)

    def diagnose(self, given: Grid, reference: Reference) -> Verdict:
        layout = self._best(given, reference.reading)
        if layout is None:
            return _about_rows(len(given.rows) - len(reference.reading.rows))
        verdict = _about_coding(layout) or _about_columns(layout) or self._about_cells(layout)
        return partly(self._share(given, reference.reading), verdict)

    def _about_cells(self, layout: Layout) -> Verdict:
        column, row = layout.faults[0]
        given, expected = (
            layout.given.columns[layout.pairs[column]],
            layout.expected.columns[column],
        )
        place = {"column": short_name(layout.given.names[layout.pairs[column]])}
        if layout.expected.labelled:
            place["row"] = short_name(layout.given.rows[row])
        where = "cell" if "row" in place else "column"
        a, b = given[row], expected[row]
        if isinstance(a, float) and isinstance(b, float) and not b.is_integer():
            verdict = self.cell.compare(NumericAnswer(a), NumericAnswer(b))
            if verdict.mistake:
                return after(diagnosis(f"table.in-{where}", **place), verdict)
        if (
            not any(self._differences(_sorted(given), _sorted(expected)))
            and not layout.expected.is_indicator
        ):
            return wrong("table.row-order", **place)
        pattern = f"column {layout.expected.names[column]}"
        return wrong(f"table.{where}-not-right", pattern, **place)

    def describe(self, expected: Grid) -> str:
        def shown(value: float) -> str:
            return f"{value:.0f}" if value.is_integer() else self.shown(value)

        return self.value(expected).to_string(max_rows=12, float_format=shown)

    def value(self, given: Grid) -> pd.DataFrame:
        cells = list(zip(*given.columns, strict=True))
        return pd.DataFrame(cells, list(given.rows) if given.labelled else None, list(given.names))

    def rebuild_answer(self, given: Grid, reference: Reference[Grid]) -> list[Any]:
        return []

    def as_typed(self, given: Grid, answer: Any, accepted: Sequence[Grid]) -> Any:
        layout = self._best(given, self.expect(answer))
        if layout is None or not isinstance(answer, pd.DataFrame):
            return answer
        typed, keys = answer.copy(), answer.shape[1] - len(layout.expected.columns)
        for i, j in layout.pairs.items():
            cells = zip(layout.given.columns[j], layout.expected.columns[i], strict=True)
            for row, (a, b) in enumerate(cells):
                if isinstance(a, float) and isinstance(b, float) and not b.is_integer():
                    differs = not math.isclose(a, b, rel_tol=1e-11)
                    if differs and self.cell.roughly(NumericAnswer(a), NumericAnswer(b)):
                        typed.iloc[row, keys + i] = a
        return answer if typed.equals(answer) else typed

    def rounded(self, answer: Any) -> Any:
        if not isinstance(answer, pd.DataFrame | pd.Series):
            return answer
        return answer.map(lambda cell: float(self.shown(cell)) if isinstance(cell, float) else cell)


def _sorted(column: Column) -> Column:
    return tuple(sorted(column, key=lambda cell: (type(cell).__name__, cell)))


def _about_rows(surplus: int) -> Verdict:
    if not surplus:
        return wrong("table.other-labels", pattern="other labels")
    if surplus > 0:
        return wrong("table.too-many-rows")
    return wrong("table.too-few-rows")


def _about_coding(layout: Layout) -> Verdict | None:
    """The usual faults of an indicator matrix."""
    if not layout.expected.is_indicator:
        return None
    given = layout.given
    extra = [given.columns[j] for j in layout.extra()]
    missing = [layout.expected.columns[i] for i in layout.missing()]
    if not given.is_indicator:
        if len(missing) > 1 and len(extra) == 1:
            return wrong("table.codes")
        return None
    varying = [column for column in layout.expected.numbers() if len(set(column)) > 1]
    reference = tuple(float(not any(row)) for row in zip(*varying, strict=True))
    if extra == [reference] and not missing:
        return wrong("table.dummy-trap")
    if extra == [reference] and len(missing) == 1:
        return wrong("table.wrong-reference")
    if [set(column) for column in missing] == [{1}] and not extra:
        return wrong("table.no-intercept")
    return None


def _about_columns(layout: Layout) -> Verdict | None:
    extra = [short_name(layout.given.names[j]) for j in layout.extra()]
    if layout.missing() and extra:
        return wrong("table.column-not-right", "other columns", column=extra[0])
    if layout.missing():
        return wrong("table.missing-column")
    return wrong("table.extra-column", column=extra[0]) if extra else None
