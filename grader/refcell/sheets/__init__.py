"""Reads CSV files as people and spreadsheets save them. It is not handed out to students."""
