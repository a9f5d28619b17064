"""Reads CSV files as people and spreadsheets save them. Students do not get this package."""
