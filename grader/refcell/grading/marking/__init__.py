"""Judges Runs, keeps the verdicts in the gradebook, and says where each student stands."""
