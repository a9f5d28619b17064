"""A kind of answer is one class with three methods, as on the architecture page."""

import json
import re
from dataclasses import dataclass

import pytest

from judging import ROOT, verdict_on
from refcell.answers.kind import Kind
from refcell.answers.kinds import kind_from_json, kind_to_json
from refcell.answers.verdict import Status


def test_the_example_on_the_architecture_page():
    names = {"__name__": __name__}
    exec(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)[1],
        names,
    )
    kind = kind_from_json(json.loads(json.dumps(kind_to_json(names["Word"]()))))
    statuses = [verdict_on(kind, "Logit", given).status for given in (" logit", "probit", 3, ...)]
    assert statuses == [Status.RIGHT, Status.WRONG, Status.MALFORMED, Status.UNATTEMPTED]


def test_a_kind_that_lacks_a_method_fails_where_it_is_declared():
    @dataclass(frozen=True)
    class Unfinished(Kind):
        def read(self, evidence):
            return evidence

    with pytest.raises(TypeError, match="describe.*matches"):
        Unfinished()
