"""Defines the kinds of answer, such as Number and Table, and how each is recorded and judged."""
