"""Builds notebooks, hand-outs and the website from a course's sources, solutions and data."""
