"""Works with nbgrader's own settings, exchange and commands."""
