"""Judges answers that are fitted statsmodels models."""
