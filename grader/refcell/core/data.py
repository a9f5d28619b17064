"""Loads a data set by name, with the codebook's level order."""

import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

from refcell.core.content import CODEBOOK, nearest_content
from refcell.core.errors import RefcellError, unknown


def dataset_names(root: Path) -> list[str]:
    return sorted((file.stem for file in (root / "datasets").glob("*.csv")), key=str.lower)


def codebook(root: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((root / CODEBOOK).read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise RefcellError(f"{root / CODEBOOK}: {error}") from None


def load(name: str, root: Path | None = None) -> pd.DataFrame:
    """A fresh copy of the named data set. Factors are categorical, reference level first."""
    root = root or nearest_content()
    names = {known.lower(): known for known in dataset_names(root)}
    if str(name).lower() not in names:
        raise unknown("data set", name, names.values())
    name = names[name.lower()]
    levels = codebook(root).get(name, {}).get("levels", {})
    frame = pd.read_csv(
        root / "datasets" / f"{name}.csv",
        keep_default_na=False,  # "None" is a level of AirBags
        na_values=[""],
        dtype=dict.fromkeys(levels, str),
    )
    return frame.astype({column: pd.CategoricalDtype(order) for column, order in levels.items()})
