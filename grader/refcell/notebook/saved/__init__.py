"""Reads a saved homework notebook, both for the grader and for a student's own `ready()`."""
