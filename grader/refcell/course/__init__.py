"""Manages an instructor's course folder: settings, release, collecting, lateness and batch
grading."""
