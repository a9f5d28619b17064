"""Makes a course folder: a new one, next term's, or one from an nbgrader course."""
