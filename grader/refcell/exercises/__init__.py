"""Holds what authors declare: exercises, their data sets, and each student's own sample of the
data."""
