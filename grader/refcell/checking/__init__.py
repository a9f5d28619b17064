"""Judges a learner's answer against the answer key, allowing for their earlier answers."""
