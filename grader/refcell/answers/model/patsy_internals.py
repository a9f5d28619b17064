"""Every use of patsy's undocumented state. See statsmodels_internals.py for what a failure does."""

from typing import Any

import pandas as pd

from refcell.errors import relies_on


def evaluate(info: Any, frame: pd.DataFrame) -> Any:
    """The values on these rows of the factor with this FactorInfo.

    Raises ValueError if it has none, as when it names an array that belongs to other rows.
    """
    from patsy import PatsyError  # a model has been fitted, so this costs nothing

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
    """The variables that a formula could see, which include a solution's local names."""
    return [info.state["eval_env"].namespace for info in design_info.factor_infos.values()]
