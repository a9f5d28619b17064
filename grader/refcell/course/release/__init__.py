"""Tries an assignment, and builds the copy that students are given."""
