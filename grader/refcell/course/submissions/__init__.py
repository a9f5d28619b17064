"""Collects students' work, and keeps each attempt with its owner and its time."""
