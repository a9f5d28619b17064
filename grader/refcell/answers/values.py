"""Several values by name, each of its own kind, with a share of the credit for each."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, ClassVar

from refcell.answers.evidence import Evidence, is_blank
from refcell.answers.kind import Kind, Malformed, Reference, partly, wrong
from refcell.answers.names import are_positions, pair_initials, pair_names
from refcell.answers.precision import Precise
from refcell.answers.reading import entries, not_a, quoted, transposed
from refcell.answers.verdict import Status, Verdict, as_written
from refcell.errors import RefcellError
from refcell.wording.message import listed

# By name: a part's reading, or a Malformed that says why it has none.
Parts = dict[str, Any]


def _present(reading: Any) -> bool:
    return not isinstance(reading, Malformed)


def _about(name: str, verdict: Verdict) -> Verdict:
    pattern = verdict.pattern and f"{name}: {verdict.pattern}"
    return replace(
        verdict,
        diagnoses=(as_written(f"{quoted(name)}: {verdict.message}", verdict.mistake),),
        pattern=pattern,
    )


@dataclass(frozen=True, init=False)
class Values(Kind):
    parts: Mapping[str, Kind]
    numeric: ClassVar[bool] = True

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
            groups.setdefault(kind.instruction(), []).append(quoted(name))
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
            verdict = self.screen(readings)
            assert verdict
            raise Malformed(verdict.message)
        return readings

    def _read(self, name: str, item: Evidence | None) -> Any:
        if item is None:
            return Malformed("There is no value under this name.", "incomplete")
        if is_blank(item):
            return Malformed("This is still blank.", "incomplete")
        try:
            return self.parts[name].read(item)
        except Malformed as problem:
            return problem

    def _find(self, evidence: Evidence) -> dict[str, Evidence]:
        """Each part's evidence: by name where there are names, and otherwise in order."""
        wanted = list(self.parts)
        keys = listed([quoted(name) for name in wanted])
        inside = entries(evidence)
        if not inside or evidence["type"] == "set":
            if len(wanted) == 1:
                return {wanted[0]: evidence}
            raise not_a(f"a dictionary of {keys}", evidence)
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
            raise Malformed(f"Give the values in a dictionary, under the names {keys}.")
        return {wanted[i]: items[j] for i, j in pairs.items()}

    def _agrees(self, name: str, given: Any, expected: Any) -> bool:
        return _present(given) and _present(expected) and self.parts[name].matches(given, expected)

    def _faulty(self, given: Parts, expected: Parts) -> list[str]:
        return [name for name in self.parts if not self._agrees(name, given[name], expected[name])]

    def matches(self, given: Parts, expected: Parts) -> bool:
        return not self._faulty(given, expected)

    def share(self, given: Parts, expected: Parts) -> float:
        return 1 - len(self._faulty(given, expected)) / len(self.parts)

    def _explained(self, given: Parts, mistaken: Parts, expected: Parts) -> list[str]:
        """The wrong values that a mistake accounts for, unless any value speaks against it."""
        changed = self._faulty(mistaken, expected)
        filled = [name for name in changed if _present(given[name]) and _present(mistaken[name])]
        for name in filled:
            kind, three = self.parts[name], (given[name], mistaken[name], expected[name])
            if not kind.matches(*three[:2]) and not kind.suggests(*three):
                return []
        names = [name for name in self._faulty(given, expected) if name in filled]
        kinds = [self.parts[name] for name in names]
        if filled != changed:  # a count may agree by chance, so it cannot speak for blank values
            kinds = [kind for kind in kinds if isinstance(kind, Precise)]
        return names if any(kind.numeric for kind in kinds) else []

    def suggests(self, given: Parts, mistaken: Parts, expected: Parts) -> bool:
        return bool(self._explained(given, mistaken, expected))

    def concerning(self, given: Parts, mistaken: Parts, expected: Parts) -> str:
        return f"{listed([quoted(name) for name in self._explained(given, mistaken, expected)])}: "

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
        return self.parts[name].assess(given[name], self._reference(name, reference))

    def assess(self, given: Parts, reference: Reference) -> Verdict:
        return self.diagnose(given, reference)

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
            alike = type(self.parts[a]) is type(self.parts[b]) and self.parts[a].numeric
            if (
                alike
                and self._agrees(a, given[b], expected[a])
                and self._agrees(b, given[a], expected[b])
            ):
                first = wrong(f"{quoted(a)} and {quoted(b)} have changed places.", "swapped")
                break
        if right := [quoted(name) for name in self.parts if name not in faulty]:
            praise = f"{listed(right)} {'are' if len(right) > 1 else 'is'} right."
            first = replace(first, diagnoses=(as_written(praise), *first.diagnoses))
        earned = len(right) + sum(verdict.credit for verdict in verdicts.values())
        return partly(earned / len(self.parts), first)

    def describe(self, expected: Parts) -> str:
        return "; ".join(f"{name} = {k.describe(expected[name])}" for name, k in self.parts.items())

    def revive(self, given: Parts, reference: Reference, verdict: Verdict) -> Any | None:
        own: dict[str, Any] = {}
        for name in self._faulty(given, reference.reading):
            if _present(given[name]):
                fault = self._verdict(name, given, reference)
                part = self.parts[name].revive(given[name], self._reference(name, reference), fault)
                own |= {} if part is None else {name: part}
        return self.value(reference.reading) | own if own else None

    def value(self, given: Parts) -> dict[str, Any]:
        present = (name for name in self.parts if _present(given[name]))
        return {name: self.parts[name].value(given[name]) for name in present}

    def as_typed(self, given: Parts, answer: Any, accepted: Sequence[Parts]) -> Any:
        exact = self.value(self.expect(answer))
        typed = dict(exact)
        for name in exact:
            if _present(given[name]):
                readings = [each[name] for each in accepted if _present(each[name])]
                typed[name] = self.parts[name].as_typed(given[name], exact[name], readings)
        return answer if typed == exact else typed

    def rounded(self, answer: Any) -> dict[str, Any]:
        exact = self.value(self.expect(answer))
        return {name: self.parts[name].rounded(value) for name, value in exact.items()}

    def allowing(self, expected: Parts, by_hand: Parts) -> Parts:
        return {
            name: kind.allowing(expected[name], by_hand[name])
            if _present(by_hand[name])
            else expected[name]
            for name, kind in self.parts.items()
        }
