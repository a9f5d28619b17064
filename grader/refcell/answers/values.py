"""Several values by name, each of its own kind, with a share of the credit for each."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from refcell.answers.evidence import Evidence, is_blank
from refcell.answers.kind import Kind, NumericKind, Reference
from refcell.answers.names import are_positions, pair_initials, pair_names
from refcell.answers.precision import Precise
from refcell.answers.reading import entries, not_a, transposed
from refcell.answers.verdict import (
    Malformed,
    Status,
    Verdict,
    after,
    diagnosis,
    partly,
    wrong,
)
from refcell.errors import RefcellError
from refcell.wording.message import listed

# By name: a part's reading, or a Malformed that says why it has none.
Parts = dict[str, Any]


def _present(reading: Any) -> bool:
    return not isinstance(reading, Malformed)


def _about(name: str, verdict: Verdict) -> Verdict:
    """A verdict on one value, as a verdict on the whole answer that says which value it means."""
    first, *rest = verdict.diagnoses
    pattern = verdict.pattern and f"{name}: {verdict.pattern}"
    return replace(verdict, diagnoses=(replace(first, about=(name,)), *rest), pattern=pattern)


@dataclass(frozen=True, init=False)
class Values(NumericKind[Parts]):
    parts: Mapping[str, Kind]

    def __init__(self, parts: Mapping[str, Kind] | None = None, /, **named: Kind) -> None:
        every = {str(name): kind for name, kind in {**(parts or {}), **named}.items()}
        if not every or not all(isinstance(kind, Kind) for kind in every.values()):
            raise RefcellError("Values needs names with kinds, as in Values(slope=Number(2)).")
        object.__setattr__(self, "parts", every)

    def __hash__(self) -> int:
        return hash(frozenset(self.parts.items()))

    def instruction(self) -> str:
        groups: dict[str, list[str]] = {}
        for name, kind in self.parts.items():
            groups.setdefault(kind.instruction(), []).append(f"`{name}`")
        each = [
            f"For {'each of ' * (len(names) > 1)}{listed(names)}, {text[:1].lower()}{text[1:]}"
            for text, names in groups.items()
        ]
        return " ".join(["Fill in the dictionary.", *each])

    def blank(self) -> str:
        items = [
            f"{json.dumps(name, ensure_ascii=False)}: {kind.blank()}".replace("\n", "\n    ")
            for name, kind in self.parts.items()
        ]
        return "{\n" + "".join(f"    {item},\n" for item in items) + "}"

    def read(self, evidence: Evidence) -> Parts:
        found = self._find(evidence)
        readings = {name: self._read(name, found.get(name)) for name in self.parts}
        if not any(map(_present, readings.values())):
            name, problem = next(iter(readings.items()))
            problem.verdict = _about(name, problem.verdict)
            raise problem
        return readings

    def _read(self, name: str, item: Evidence | None) -> Any:
        if item is None:
            return Malformed("values.no-such-name")
        if is_blank(item):
            return Malformed("values.blank")
        try:
            return self.parts[name].read(item)
        except Malformed as problem:
            return problem

    def _find(self, evidence: Evidence) -> dict[str, Evidence]:
        """Each part's evidence: by name where there are names, and otherwise in order."""
        wanted = list(self.parts)
        inside = entries(evidence)
        if not inside or evidence["type"] == "set":
            if len(wanted) == 1:
                return {wanted[0]: evidence}
            raise not_a("dictionary", evidence, names=wanted)
        layouts = [inside]
        if evidence["type"] == "table":
            layouts.append(entries(transposed(evidence)) or inside)
        paired = [(pair_names(wanted, n) or pair_initials(wanted, n), n, i) for n, i in layouts]
        pairs, names, items = max(paired, key=lambda layout: len(layout[0]))
        if len(items) == len(wanted):
            if not pairs and are_positions(names):
                return dict(zip(wanted, items, strict=True))
            if len(pairs) == len(wanted) - 1:  # `params` says "Bwt" where we say "slope"
                (spare,) = set(range(len(items))) - set(pairs.values())
                pairs = {i: pairs.get(i, spare) for i in range(len(wanted))}
        if not pairs:
            raise Malformed("values.other-names", names=wanted)
        return {wanted[i]: items[j] for i, j in pairs.items()}

    def _agrees(self, name: str, given: Any, expected: Any) -> bool:
        return _present(given) and _present(expected) and self.parts[name].matches(given, expected)

    def _faulty(self, given: Parts, expected: Parts) -> list[str]:
        return [name for name in self.parts if not self._agrees(name, given[name], expected[name])]

    def matches(self, given: Parts, expected: Parts) -> bool:
        return not self._faulty(given, expected)

    def share(self, given: Parts, expected: Parts) -> float:
        return 1 - len(self._faulty(given, expected)) / len(self.parts)

    def explained_by(self, given: Parts, mistaken: Parts, expected: Parts) -> list[str]:
        """The wrong values that a mistake accounts for, unless any value speaks against it."""
        changed = self._faulty(mistaken, expected)
        filled = [name for name in changed if _present(given[name]) and _present(mistaken[name])]
        for name in filled:
            kind, three = self.parts[name], (given[name], mistaken[name], expected[name])
            if not kind.matches(*three[:2]) and not (
                isinstance(kind, NumericKind) and kind.explained_by(*three)
            ):
                return []
        names = [name for name in self._faulty(given, expected) if name in filled]
        kinds = [self.parts[name] for name in names]
        if filled != changed:  # a count may agree by chance, so it cannot speak for blank values
            kinds = [kind for kind in kinds if isinstance(kind, Precise)]
        return names if any(isinstance(kind, NumericKind) for kind in kinds) else []

    def screen(self, given: Parts) -> Verdict | None:
        for name, kind in self.parts.items():
            verdict = kind.screen(given[name]) if _present(given[name]) else given[name].verdict
            if verdict:
                return _about(name, verdict)
        return None

    def _reference(self, name: str, reference: Reference) -> Reference:
        reading = reference.reading[name]
        return replace(reference, answer=self.parts[name].value(reading), reading=reading)

    def _verdict(self, name: str, given: Parts, reference: Reference) -> Verdict:
        if not _present(given[name]):
            return given[name].verdict
        return self.parts[name].diagnose(given[name], self._reference(name, reference))

    def diagnose(self, given: Parts, reference: Reference) -> Verdict:
        expected = reference.reading
        faulty = self._faulty(given, expected)
        verdicts = {name: self._verdict(name, given, reference) for name in faulty}
        # What was tried and went wrong is more use to hear about than what is still blank.
        name = min(faulty, key=lambda name: verdicts[name].status is Status.MALFORMED)
        first = verdicts[name]
        if not first.mistake and not first.pattern:
            first = replace(first, pattern="the wrong sort of thing")
        first = _about(name, first)
        for a, b in combinations(faulty, 2):
            alike = type(self.parts[a]) is type(self.parts[b]) and isinstance(
                self.parts[a], NumericKind
            )
            if (
                alike
                and self._agrees(a, given[b], expected[a])
                and self._agrees(b, given[a], expected[b])
            ):
                first = wrong("values.swapped", names=[a, b])
                break
        if right := [name for name in self.parts if name not in faulty]:
            first = after(diagnosis("values.right", names=right), first)
        earned = len(right) + sum(verdict.credit for verdict in verdicts.values())
        return partly(earned / len(self.parts), first)

    def describe(self, expected: Parts) -> str:
        return "; ".join(f"{name} = {k.describe(expected[name])}" for name, k in self.parts.items())

    def rebuild_answer(
        self, given: Parts, reference: Reference[Parts], verdict: Verdict
    ) -> list[Any]:
        own: dict[str, Any] = {}
        for name in self._faulty(given, reference.reading):
            if _present(given[name]):
                kind, fault = self.parts[name], self._verdict(name, given, reference)
                for value in kind.rebuild_answer(
                    given[name], self._reference(name, reference), fault
                ):
                    own.setdefault(name, value)
        return [self.value(reference.reading) | own] if own else []

    def value(self, given: Parts) -> dict[str, Any]:
        present = (name for name in self.parts if _present(given[name]))
        return {name: self.parts[name].value(given[name]) for name in present}

    @property
    def numeric_parts(self) -> dict[str, NumericKind[Any]]:
        return {name: kind for name, kind in self.parts.items() if isinstance(kind, NumericKind)}

    def as_typed(self, given: Parts, answer: Any, accepted: Sequence[Parts]) -> Any:
        exact = self.value(self.expect(answer))
        typed = dict(exact)
        for name, kind in self.numeric_parts.items():
            if name in exact and _present(given[name]):
                readings = [each[name] for each in accepted if _present(each[name])]
                typed[name] = kind.as_typed(given[name], exact[name], readings)
        return answer if typed == exact else typed

    def rounded(self, answer: Any) -> dict[str, Any]:
        exact = self.value(self.expect(answer))
        numeric = self.numeric_parts.items()
        return exact | {name: kind.rounded(exact[name]) for name, kind in numeric if name in exact}

    def with_rounding_allowance(self, expected: Parts, by_hand: Parts) -> Parts:
        return expected | {
            name: kind.with_rounding_allowance(expected[name], by_hand[name])
            for name, kind in self.numeric_parts.items()
            if _present(by_hand[name])
        }
