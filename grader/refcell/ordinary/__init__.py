"""Grades an ordinary nbgrader assignment, whose tests are cells that run in the student's kernel.

It gives the same `Outline`, `Run` and `Result` as an assignment that solutions/ declares: each
graded cell is a part. Start reading at `submission.py`.
"""
