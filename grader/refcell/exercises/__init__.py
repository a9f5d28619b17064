"""Holds what authors declare: exercises, data sets, and each student's own sample."""
