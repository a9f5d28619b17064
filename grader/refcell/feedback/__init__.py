"""Builds a graded submission's feedback page for the student, and its Formgrader notebook."""
