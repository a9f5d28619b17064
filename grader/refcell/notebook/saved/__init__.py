"""Reads a saved homework notebook. The grader, the last cell and Validate all use this."""
