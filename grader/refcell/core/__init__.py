"""Exercise declarations, evidence, comparison and diagnosis. No IPython, no nbgrader."""
