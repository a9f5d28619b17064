"""Converts what older versions of refcell stored. No other package knows their formats."""
