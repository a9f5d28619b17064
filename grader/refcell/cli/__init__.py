"""The command line: argument parsing and printing only.

Each command imports what it needs when it runs, so that `--help` answers at once.
"""

from refcell.cli.commands import main

__all__ = ["main"]
