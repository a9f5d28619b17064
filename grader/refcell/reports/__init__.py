"""What the instructor takes from a course: the status, exports, the class report, returns."""
