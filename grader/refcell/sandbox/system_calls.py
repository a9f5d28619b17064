"""Reads the numbers of Linux's system calls from system_calls.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

# The keys are as `platform.machine` gives them, and the values are their AUDIT_ARCH constants.
PROCESSORS = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}


@cache
def numbers_on(processor: str, group: Literal["allowed", "conditional"]) -> dict[str, int]:
    """Maps the system calls in a table of system_calls.toml to their numbers on `processor`."""
    calls = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())[group]
    column = list(PROCESSORS).index(processor)
    return {name: numbers[column] for name, numbers in calls.items() if numbers[column] >= 0}
