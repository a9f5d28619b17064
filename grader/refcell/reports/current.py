"""Keeps the files that show grades in step with the gradebook."""

import os

from refcell.course.assignment import CourseAssignment
from refcell.course.batch.grade import refresh_grades
from refcell.course.grades import student_grades
from refcell.gradebook.student_grade import StudentGrade
from refcell.reports.report import update_report


def current_grades(assignment: CourseAssignment) -> list[StudentGrade]:
    """Returns everyone's grade, and brings feedback/, Formgrader and any report up to date.

    Every command that shows or sends grades calls this, so that the files on disk agree with it.
    """
    if not os.access(assignment.course.root, os.W_OK):  # such a course can still be looked at
        return student_grades(assignment)
    grades = refresh_grades(assignment)
    update_report(assignment, grades)
    return grades
