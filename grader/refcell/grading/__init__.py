"""Grades one submission: a plan and a folder in, a result out. It knows nothing of courses."""
