"""Defines the kinds of answer, and how each is captured, compared and diagnosed."""
