"""Holds every use of patsy's undocumented attributes. See also statsmodels_internals.py."""

from typing import Any

import pandas as pd

from refcell.errors import relies_on


def evaluate(info: Any, frame: pd.DataFrame) -> Any:
    """Evaluates the patsy factor described by `info` on the rows of `frame`.

    Raises ValueError if that fails, as when the factor names an array that belongs to other rows.
    """
    from patsy import PatsyError  # fitting the model has already imported patsy

    with relies_on("patsy"):
        try:
            values = info.factor.eval(info.state, frame)
        except PatsyError as error:
            problem = str(error)
        else:
            return values.data if hasattr(values, "contrast") else values  # C() wraps its argument
    raise ValueError(problem)


@relies_on("patsy")
def namespaces(design_info: Any) -> list[Any]:
    """Returns the namespaces in which a formula was evaluated, with their local names."""
    return [info.state["eval_env"].namespace for info in design_info.factor_infos.values()]
