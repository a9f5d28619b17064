"""Simulates a class, for trying out the grading without real students."""
