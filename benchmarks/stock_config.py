"""nbgrader as it comes, plus the one step that turns evidence into points."""

from typing import Any

c: Any = get_config()  # type: ignore[name-defined]  # noqa: F821
c.CourseDirectory.course_id = "demo"
steps = ["Execute", "IgnorePattern", "LimitOutput", "SaveAutoGrades"]
c.Autograde.autograde_preprocessors = [
    *(f"nbgrader.preprocessors.{step}" for step in steps),
    "stock_judge.Judge",
    "nbgrader.preprocessors.AssignLatePenalties",
    "nbgrader.preprocessors.CheckCellMetadata",
]
