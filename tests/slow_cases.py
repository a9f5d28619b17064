"""For a slow test whose cases are much alike."""

import pytest


def first_unless_thorough(values):
    """Parameters, of which all but the first run only with --thorough."""
    first, *rest = values
    return [first, *(pytest.param(each, marks=pytest.mark.thorough) for each in rest)]
