"""Starts next term's course from this one's. Start at course.py."""
