"""Stores the marks and their history. All of refcell's SQL is here."""
