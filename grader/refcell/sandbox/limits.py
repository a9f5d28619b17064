"""Defines how much time, memory and disk one submission may use while it is graded."""

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt


class Limits(BaseModel):
    """Holds the `[limits]` of refcell.toml. docs/grading.md says what exceeding each one does."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    cell_seconds: PositiveFloat = 30
    notebook_seconds: PositiveFloat = 180
    memory_mb: PositiveInt = 2048
    processes: PositiveInt = 16
    file_mb: PositiveInt = 100
    output_mb: PositiveFloat = 10
    evidence_mb: PositiveFloat = 20
    notebook_mb: PositiveFloat = 50
    notebook_cells: PositiveInt = 2000
