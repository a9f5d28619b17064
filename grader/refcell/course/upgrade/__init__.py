"""Converts what earlier releases stored. No other package knows their formats."""
