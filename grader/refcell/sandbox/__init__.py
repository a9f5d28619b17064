"""Runs a student's cells in a fresh, confined process.

The grader (`execute`, `launcher`) asks a warm process (`warm`) to fork a `supervisor`, which starts
the `kernel`, holds it to its limits and cleans up. Only the kernel runs a student's code.
"""
