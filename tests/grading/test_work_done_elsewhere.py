"""Notebooks that were really run and saved, on a computer that has what the grader lacks."""

import json
import shutil
import sys

import pytest

from courses import (
    AUTO_MAX,
    TINY,
    by_id,
    copy_course,
    hand_in,
    new_cell,
    position,
    review_codes,
    right_notebook,
)
from refcell.course.batch.grade import grade
from refcell.notebook.history import library_versions
from student_kernel import student_kernel

pytestmark = pytest.mark.xdist_group("elsewhere")
RIGHT, WRONG = 'cats["Hwt"].mean()', 'cats["Hwt"].max()'
ONLY_THERE = "import only_there\n"
CASES = {}


def case(auto=AUTO_MAX, reviews=(), from_saved=()):
    def register(do):
        CASES[do.__name__] = do, auto, [f"review.{code}" for code in reviews], list(from_saved)
        return do

    return register


class Student:
    def __init__(self, kernel, content):
        self.kernel, self.content = kernel, content

    def __getitem__(self, name):
        return self.content["cells"][position(self.content, name)]

    def run_all(self, **sources):
        for name, source in sources.items():
            self[name]["source"] = source
        self.kernel.run_all(self.content)

    def run(self, name, source):
        self[name]["source"] = source
        self.kernel.run(self[name])

    def has_other_libraries(self):
        self.content = json.loads(json.dumps(self.content).replace(library_versions(), "0.1"))


def differs(there, here):
    """Code that does something else in the grader, with no error."""
    return f"mean_heart = {there} if Path('only_there.py').exists() else {here}"


@case(from_saved=["mean_heart"])
def package_that_the_grader_lacks(student):
    student.run_all(mean_heart=f"{ONLY_THERE}mean_heart = {RIGHT}")


@case(from_saved=["mean_heart"])
def cell_that_the_grader_has_to_leave_out(student):
    student.run_all(mean_heart=differs(RIGHT, "os._exit(1)"))


@case(from_saved=["model", "prediction"])
def later_parts_need_it_and_the_counts_are_gone(student):
    student.run_all(model=ONLY_THERE + student["model"]["source"])
    for cell in student.content["cells"]:
        cell["execution_count"] = None


@case(auto=5, from_saved=["mean_heart"])
def wrong_answer_holds_nothing_up(student):
    student.run_all(mean_heart=f"{ONLY_THERE}mean_heart = {WRONG}")


@case(auto=3, from_saved=["mean_heart"])
def error_of_their_own_too(student):
    student.run_all(mean_heart=f"{ONLY_THERE}mean_heart = {RIGHT}", prediction="prediction = 1 / 0")


@case(from_saved=["mean_heart"])
def other_libraries_give_another_answer(student):
    student.run_all(mean_heart=differs(RIGHT, WRONG))
    student.has_other_libraries()


@case(auto=5, reviews=["fresh-differs"], from_saved=["mean_heart"])
def no_second_try_from_the_fresh_run(student):
    student.run_all(mean_heart=f"mean_heart = {RIGHT}\n{ONLY_THERE}mean_heart = {WRONG}")


@case(auto=5, reviews=["saved-differs"])
def no_second_try_from_the_saved_outputs(student):
    student.run_all(mean_heart=differs(RIGHT, WRONG))


@case(auto=5)
def both_answers_wrong(student):
    student.run_all(mean_heart=differs(WRONG, WRONG + " + 1"))


@case(auto=5, reviews=["worked-for-student"], from_saved=["mean_heart"])
def mended_and_not_checked_again(student):
    student.run_all(mean_heart=f"mean_heart = {WRONG}")
    student.run("mean_heart", f"{ONLY_THERE}mean_heart = {RIGHT}")


@case()
def old_output_does_not_displace_mended_code(student):
    student.content["cells"].insert(3, new_cell(ONLY_THERE))
    student.run_all(mean_heart=f"mean_heart = {WRONG}")
    student["mean_heart"]["source"] = f"mean_heart = {RIGHT}"
    student.has_other_libraries()


@case(auto=5, reviews=["saved-differs", "worked-for-student", "id-changed"])
def saved_under_another_id(student):
    mine = student["id-cell"]["source"]
    friends = {"id-cell": "student_id = 'a friend'"}
    student.run_all(mean_heart=f"{ONLY_THERE}mean_heart = {RIGHT}", **friends)
    student["id-cell"]["source"] = mine


@case(auto=5, reviews=["saved-differs", "worked-for-student", "other-data"])
def saved_from_another_draw(student):
    student.run_all(mean_heart=f"{ONLY_THERE}mean_heart = {RIGHT}")
    metadata = student["check-mean_heart"]["outputs"][0]["metadata"]
    metadata["refcell"] = json.dumps(json.loads(metadata["refcell"]) | {"draw": "another"})


def works_as(student, id, **sources):
    """Runs the notebook under another id, and then types their own."""
    mine = student["id-cell"]["source"]
    student.run_all(**{"id-cell": f"student_id = {id!r}"}, **sources)
    student["id-cell"]["source"] = mine


@case(reviews=["former-id-of-classmate"])
def borrowed_with_only_the_id_changed(student):
    works_as(student, "saved_under_another_id")


@case(reviews=["former-id-of-classmate"])
def borrowed_and_run_again(student):
    works_as(student, "saved_under_another_id")
    student.run_all()
    student.run_all()


@case(auto=5, reviews=["right-for-former-id"])
def figure_typed_before_the_id_was_corrected(student):
    works_as(student, "a typo")
    student["mean_heart"]["source"] = student.kernel.run(new_cell("print(f'{mean_heart = :.3f}')"))
    student.run_all()


@case(auto=5)
def wrong_under_either_id(student):
    works_as(student, "a typo", mean_heart=f"mean_heart = {WRONG}")
    student.run_all()


@pytest.fixture(scope="module")
def graded(released_course, tmp_path_factory):
    home = tmp_path_factory.mktemp("elsewhere")
    course = copy_course(released_course, home / "course")
    folder = shutil.copytree(course.release(TINY), home / "student")
    (folder / "only_there.py").touch()
    with student_kernel(sys.executable, folder) as kernel:
        for name, (do, *_) in CASES.items():
            kernel.restart(folder)
            student = Student(kernel, right_notebook(course, name))
            do(student)
            hand_in(course, name, student.content)
    return by_id(grade(course, TINY).grades)


@pytest.mark.parametrize("student", CASES)
def test_which_answer_counts_and_who_looks(graded, student):
    found = graded[student]
    saved = [each.values["part"] for each in found.repairs if each.code == "repair.saved-answer"]
    assert (found.auto_score, review_codes(found), saved) == CASES[student][1:]
