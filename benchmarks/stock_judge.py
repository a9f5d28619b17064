"""An nbgrader preprocessor that judges the evidence left by nbgrader's own kernel."""

from functools import cache
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.preprocessors import NbGraderPreprocessor

from refcell.checking.checker import Checker
from refcell.checking.key import Key
from refcell.course.folder import Course
from refcell.course.read_plan import read_plan
from refcell.grading.plan import GradingPlan
from refcell.notebook.record import last_answers, records_in


@cache
def plan_for(assignment: str) -> GradingPlan:
    return read_plan(Course.around(Path.cwd()), assignment)


class Judge(NbGraderPreprocessor):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        place = resources["nbgrader"]
        plan = plan_for(place["assignment"])
        records = [record for cell in nb.cells for record in records_in(cell.get("outputs"))]
        evidence = {part: record.evidence for part, record in last_answers(records).items()}
        checker = Checker(Key(plan.exercise_set, plan.released.draw(records[-1].student)))
        with Gradebook(place["db_url"]) as book:
            for part, question in plan.graded.questions.items():
                if not question.written:
                    grade = book.find_grade(part, plan.name, plan.name, place["student"])
                    grade.auto_score = checker.judge(part, evidence).credit * question.points
                    grade.needs_manual_grade = False
            book.db.commit()
        return nb, resources
