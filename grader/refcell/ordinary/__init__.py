"""Grades an ordinary nbgrader assignment, whose tests are cells that run in the student's kernel.

It produces the same `Outline`, `Run` and `Result` objects as refcell's own assignments, which are
written in solutions/. Each graded cell counts as one part. Start reading at `submission.py`.
"""
