"""Judges answers that are matplotlib plots."""
