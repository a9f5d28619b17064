"""Shows a graded submission: as a page for the student, and as a notebook for Formgrader."""
