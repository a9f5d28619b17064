"""What leaves the course: feedback, exports, the class report and the status."""
