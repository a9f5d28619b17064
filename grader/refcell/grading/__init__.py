"""Grades one submission: takes a GradingPlan and a student's folder, and gives a Result.

Nothing here knows about courses.
"""
