"""Manages an instructor's course: settings, release, collecting, lateness and grading."""
