"""Grades a whole class. Start reading at `grade.py`."""
