"""Retells a learner's model in terms of the question's own data: which rows, response and terms."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

import numpy as np
import pandas as pd

from refcell.core.data import load
from refcell.core.errors import RefcellError
from refcell.core.kinds.base import Reference
from refcell.core.kinds.model_design import Design
from refcell.core.kinds.model_rows import (
    Cause,
    Rows,
    has_response,
    other_responses,
    other_rows,
    rows_of,
)
from refcell.core.kinds.model_terms import Terms, find_terms, reference_terms

MAX_ACCOUNTS = 6


@dataclass(frozen=True, eq=False)
class Account:
    """Real rows with the learner's response values, and how they differ from the reference's."""

    rows: Rows
    cause: Cause | None = None  # None for the reference's own rows
    flipped: bool = False
    response: str | None = None  # the column modelled, unless it is the reference's response
    wanted: Terms = frozenset()  # the reference's terms, on these rows
    terms: Terms | None = None  # the learner's terms, if they could be worked out


@lru_cache(maxsize=8)  # the diagnosis and the follow-through ask about the same pair
def explain(given: Design, reference: Reference) -> Account | None:
    """The account that reproduces the learner's model, else the likeliest. None if none fits."""
    spec = reference.answer.model.data.orig_exog.design_info
    likeliest = None
    # A formula need not work on other rows, for it may use the solution's own local arrays. The
    # answer is wrong all the same, and only the detail of the diagnosis is lost.
    with suppress(ArithmeticError, LookupError, NameError, TypeError, ValueError):
        for account in islice(_accounts(given, reference), MAX_ACCOUNTS):
            rows, likeliest = account.rows, likeliest or account
            if not given.weighted:
                rows = rows.having(weights=np.ones(len(rows.frame)))
            variables, wanted = reference_terms(spec, rows.frame)
            terms = find_terms(given, rows.design, rows.frame, variables, wanted)
            if terms is not None:
                return replace(account, rows=rows, wanted=wanted, terms=terms)
    return likeliest


def _accounts(given: Design, reference: Reference) -> Iterator[Account]:
    def load_full(name: str) -> pd.DataFrame | None:
        try:
            return load(name, reference.root)
        except RefcellError:
            return None

    model = reference.answer.model
    right = rows_of(model)
    if has_response(given, right.design):
        yield Account(right)
    flipped = right.having(y=1 - right.design.y)
    if right.design.binomial and has_response(given, flipped.design):
        yield Account(flipped, flipped=True)
    if given.size == right.design.size:
        for column, y in other_responses(given, right):
            if np.isfinite(y).all() and has_response(given, (rows := right.having(y=y)).design):
                yield Account(rows, response=column)
    samples = {
        name: data for name, data in reference.givens.items() if isinstance(data, pd.DataFrame)
    }
    for cause, rows in other_rows(given, model, right, samples, load_full):
        yield Account(rows, cause)
