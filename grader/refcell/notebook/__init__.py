"""Provides the functions that a learner calls in a notebook, and displays their results."""
