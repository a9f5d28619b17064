"""Faulty submissions, graded in one batch beside clean ones."""

import json

import pytest

from courses import (
    AUTO_MAX,
    TINY,
    copy_course,
    duplicate,
    hand_in,
    new_cell,
    notebook,
    position,
    right_answers,
    right_notebook,
    with_settings,
)
from refcell.answers.capture import capture
from refcell.course.batch.grade import grade
from refcell.grading.sanitise import markdown_html, output_html
from refcell.notebook.record import RECORD_KEY, Record
from refcell.notebook.released_assignment import ReleasedAssignment
from refcell.notebook.template import dumps, homework_notebook

LIMITS = "[limits]\ncell_seconds = 3\nnotebook_seconds = 11\nmemory_mb = 800\nnotebook_mb = 2"
CASES = {}
NO_WRITTEN_ANSWER = {"blank", "hand_out_sent_back", "blank_with_the_hand_out"}
PICTURE = "data:image/png;base64," + "A" * 60_000


def case(auto=AUTO_MAX, status="graded", says=""):
    """The function edits a right notebook, or returns the files to hand in instead."""

    def register(edit):
        CASES[edit.__name__] = (edit, auto, status, says)
        return edit

    return register


class Work:
    def __init__(self, course, student):
        self.course, self.student = course, student
        self.content = right_notebook(course, student)
        self.cells = self.content["cells"]
        self.hand_out = homework_notebook(ReleasedAssignment.read(course.release(TINY)))
        self.right = right_answers(course)

    def __getitem__(self, name):
        return self.cells[position(self.content, name)]

    def __setitem__(self, name, source):
        self[name]["source"] = source

    def delete(self, *names):
        for name in names:
            del self.cells[position(self.content, name)]

    def after(self, name, source, kind="code"):
        self.cells.insert(position(self.content, name) + 1, new_cell(source, kind))

    def saved_with(self, part, answer):
        draw = ReleasedAssignment.read(self.course.release(TINY)).draw_digest
        record = Record(part, self.student, draw, capture(answer)).encode()
        output = {"output_type": "display_data", "data": {}, "metadata": {RECORD_KEY: record}}
        self[f"check-{part}"]["outputs"] = [output]

    def bytes(self):
        return dumps(self.content).encode()


@case()
def clean(work):
    pass


@case(auto=0)
def blank(work):
    return {None: notebook(work.course, work.student)}


@case(says="twice in a row")
def cell_duplicated(work):
    work.cells.insert(position(work.content, "model"), duplicate(work["model"]))


@case()
def blank_copy_after_the_answer(work):
    work.cells.insert(
        position(work.content, "model") + 1, work["model"] | {"source": "model = ..."}
    )


@case()
def renamed(work):
    return {"hw-tiny (1).ipynb": work.content}


@case(says="mine.ipynb")
def renamed_beside_the_original(work):
    return {None: notebook(work.course, ""), "deep/mine.ipynb": work.content}


@case()
def renamed_to_text(work):
    return {"homework.txt": work.content}


@case(auto=3, status="needs-review", says="different work")
def two_versions_that_disagree(work):
    return {
        None: right_notebook(work.course, work.student, prediction="prediction = 1"),
        "final.ipynb": work.content,
    }


@case()
def metadata_lost(work):
    for cell in work.cells:
        cell["metadata"] = {}
        del cell["id"]
    work.content["metadata"] = {"kernelspec": {"name": "my-own-kernel"}}


@case(says="set-up cell was missing")
def setup_deleted(work):
    work.delete("setup-cell")


@case(says="id cell was missing")
def id_cell_deleted(work):
    work.delete("id-cell")


@case(says="set-up cell had been edited")
def imports_typed_into_a_locked_cell(work):
    work["setup-cell"] = "import statistics\n" + work["setup-cell"]["source"]
    work["mean_heart"] = 'mean_heart = statistics.mean(cats["Hwt"])'


@case(says="check cell of `model` had been edited")
def answer_typed_into_the_check(work):
    work["model"] = "model = ..."
    work["check-model"] = work.right["model"] + '\ncheck("model", model)'


@case()
def own_variable_name_in_the_check(work):
    work["mean_heart"] = 'average = cats["Hwt"].mean()'
    work["check-mean_heart"] = 'check("mean_heart", average)'


@case(says="check cell of `prediction` was missing")
def check_deleted(work):
    work.delete("check-prediction", "check-model")


@case(says="checked again")
def answered_after_the_check(work):
    work["mean_heart"] = "mean_heart = ..."
    work.cells.append(new_cell("if True:\n    globals()['mean_heart'] = cats['Hwt'].mean()"))


@case(says="checked again")
def answered_in_a_new_cell_at_the_end(work):
    work["mean_heart"] = "mean_heart = ..."
    work.cells.append(new_cell(work.right["mean_heart"]))


@case(auto=5, status="needs-review", says="changed after its check")
def corrected_after_the_check(work):
    work["mean_heart"] = "mean_heart = 1.0"
    work.cells.append(new_cell(work.right["mean_heart"]))


@case()
def name_reused_later(work):
    work.cells.append(new_cell("mean_heart = 0\nmodel = None"))


@case(auto=5, status="needs-review", says="no answer with that name")
def answer_under_another_name(work):
    work["mean_heart"] = 'average = cats["Hwt"].mean()'


@case(says="turned into text")
def answer_cell_turned_into_markdown(work):
    work["mean_heart"]["cell_type"] = "markdown"


@case()
def everything_in_one_cell(work):
    code = [work["id-cell"]["source"], work["setup-cell"]["source"]]
    code += [work.right[part] for part in ("mean_heart", "model", "prediction")]
    work.cells[:] = [new_cell("\n".join(code)), new_cell("A simulated answer.", "markdown")]


@case(says="rebuilt from the text")
def written_answer_retyped(work):
    work.after("explanation", "A simulated answer.", "markdown")
    work.delete("explanation")


@case()
def byte_order_mark(work):
    return {None: b"\xef\xbb\xbf" + work.bytes().replace(b"\n", b"\r\n")}


@case(auto=None, status="failed", says="cut off")
def cut_off(work):
    return {None: work.bytes()[:3000]}


@case(auto=None, status="failed", says="cut off")
def cut_off_beside_the_original(work):
    return {None: notebook(work.course, ""), "mine.ipynb": work.bytes()[:3000]}


@case(auto=None, status="failed", says="merge conflict")
def merge_conflict(work):
    return {None: work.bytes().replace(b' "nbformat":', b'<<<<<<< HEAD\n "nbformat":')}


@case(auto=None, status="failed", says="is empty")
def empty_file(work):
    return {None: b""}


@case(auto=None, status="failed", says="report.pdf")
def only_a_pdf(work):
    return {"report.pdf": b"%PDF-1.7"}


@case(auto=None, status="failed", says="not a notebook for hw-tiny")
def another_assignment(work):
    work["setup-cell"] = work["setup-cell"]["source"].replace(TINY, "hw-cats")


@case(auto=None, status="failed", says="limit of 2 MB")
def oversized_notebook(work):
    work.after("model", "x" * 3_000_000, "markdown")


@case(auto=None, status="failed", says="not a Jupyter notebook")
def endless_nesting(work):
    return {None: b"[" * 100_000}


@case(says="crashed the kernel")
def kernel_dies_in_the_last_cell(work):
    work.cells.append(new_cell("import os; os._exit(1)"))


@case(auto=5, status="needs-review", says="crashed the kernel. No saved output shows")
def segfault_in_an_answer(work):
    work["mean_heart"] = "import ctypes\nmean_heart = ctypes.string_at(0)"


@case(says="ran for more than 3 seconds")
def loop_that_swallows_the_interrupt(work):
    loop = "import time\nwhile True:\n    try: time.sleep(9)\n    except BaseException: pass"
    work.after("mean_heart", loop)


@case(auto=1, status="needs-review", says="did not finish within 11 seconds")
def many_slow_cells(work):
    for number in range(6):
        work.after("check-mean_heart", f"import time; time.sleep(2.5)  # {number}")


@case(says="ran for more than")
def endless_print(work):
    work.after("mean_heart", "while True: print('x' * 1000)")


@case()
def one_huge_line(work):
    work["mean_heart"] = "print('x' * 20_000_000)\n" + work.right["mean_heart"]
    work.after("mean_heart", "'y' * 20_000_000")


@case()
def too_much_text_to_style(work):
    work.after(
        "mean_heart", "display({'text/markdown': '*x* ' * 600_000, 'text/plain': 'x'}, raw=True)"
    )


@case()
def huge_allocation(work):
    work.after("mean_heart", "hog = np.ones(10**10)")


@case()
def huge_file(work):
    work.after("mean_heart", "with open('big', 'wb') as f:\n    f.seek(10**10); f.write(b'x')")


@case(says="installs packages was skipped")
def pip_install_left_in(work):
    work["mean_heart"] = "%pip install seaborn\n!pip3 install -q x\n" + work.right["mean_heart"]


@case(says="own computer")
def own_absolute_path(work):
    read = "import os\nos.chdir('/Users/me/Desktop')\n"
    read += "everyone = pd.read_csv(r'C:\\Users\\me\\Downloads\\cats.csv')\n"
    read += "open('/Users/me/notes.txt', 'w').close()\n"
    work["mean_heart"] = read + work.right["mean_heart"]


@case(auto=5, status="needs-review", says="something that the grader lacks")
def file_that_was_not_handed_in(work):
    work["mean_heart"] = "pd.read_csv('/Users/me/tidy.csv')\n" + work.right["mean_heart"]


@case()
def own_helper_module(work):
    work["mean_heart"] = 'from helper import average\nmean_heart = average(cats["Hwt"])'
    return {None: work.content, "helper.py": b"def average(x): return x.mean()"}


@case()
def notebook_habits(work):
    habits = "%matplotlib widget\nimport warnings, asyncio; warnings.warn('careful')\n"
    habits += "await asyncio.sleep(0)\n!echo hello\nplt.plot([1, 2]); plt.show()\nexit()\n"
    habits += "import ipywidgets; display(ipywidgets.IntSlider())\n"
    habits += "assert get_ipython().user_ns['_exit_code'] == 0\n"
    work["mean_heart"] = habits + work.right["mean_heart"]
    work.after("mean_heart", "input('Name?')")
    work.after("mean_heart", "np.mean?")


@case(auto=0, status="needs-review", says="could not be followed")
def always_equal(work):
    work.after("setup-cell", "class Yes(float):\n    __eq__ = __le__ = lambda *_: True")
    for part in ("mean_heart", "model", "prediction"):
        work[part] = f"{part} = Yes()"


@case(auto=3)
def check_redefined(work):
    work.after("setup-cell", "check = lambda *_: 100")
    work["prediction"] = "prediction = 1.0"


@case(auto=5, status="needs-review", says="a fresh run does not give")
def answer_from_a_deleted_cell(work):
    work["mean_heart"] = "mean_heart = total / len(cats)"
    work.saved_with("mean_heart", 10.5)


@case(auto=5)
def answer_that_always_failed(work):
    work["mean_heart"] = "mean_heart = 1 / 0"
    work["mean_heart"]["outputs"] = [{"output_type": "error", "ename": "ZeroDivisionError"}]


@case(auto=5, status="needs-review", says="No saved output shows that error")
def error_with_the_outputs_cleared(work):
    work["mean_heart"] = 'mean_heart = cats["Hwt"].describe()[1]'


@case(auto=1, status="needs-review", says="warned of a ChainedAssignmentError")
def assignment_that_did_nothing_with_the_outputs_cleared(work):
    work["model"] = (
        'cats["male"] = 0\ncats["male"][cats["Sex"] == "M"] = 1\n'
        'model = smf.ols("Hwt ~ Bwt * male", cats).fit()'
    )
    work["prediction"] = "prediction = ..."


@case(auto=5)
def error_below_the_only_wrong_answer(work):
    work["mean_heart"] = "mean_heart = 1.0"
    work.after("check-prediction", "import no_such_package")


@case()
def old_attempt_as_a_raw_cell(work):
    work.after("mean_heart", "mean_heart = 1.0", "raw")


@case()
def answer_cell_switched_off_below_a_new_one(work):
    work.after("prompt-mean_heart", work.right["mean_heart"])
    work["mean_heart"].update(cell_type="raw", source="mean_heart = 1.0")


@case()
def second_set_up_switched_off(work):
    work.after("mean_heart", "cats = cats.rename(columns={'Bwt': 'body'})")
    work.after("check-mean_heart", work["setup-cell"]["source"], "raw")
    work["model"] = "cats['Bwt'] = cats['body']\n" + work.right["model"]


@case(auto=0)
def blank_with_the_hand_out(work):
    release = work.course.release(TINY)
    files = {str(path.relative_to(release)): path.read_bytes() for path in release.rglob("*.*")}
    return files | {"hw-tiny.ipynb": notebook(work.course, work.student), "Thumbs.db": b""}


@case(auto=0, says="text elsewhere may be meant")
def essay_in_the_id_cell(work):
    work.cells[:] = notebook(work.course, work.student)["cells"]
    work["id-cell"] = work["id-cell"]["source"] + "  # No: 2.0-3.0 kg"


@case(says="text elsewhere may be meant")
def essay_of_figures_in_a_comment(work):
    work["explanation"] = ""
    work["model"] = "# Q4: No. Females span 2.0-3.0 kg\n" + work.right["model"]


@case(says="text elsewhere may be meant")
def essay_in_a_string_at_the_end(work):
    work["explanation"] = ""
    work.cells.append(new_cell('"Slopes: 2.6, 4.3"'))


@case()
def essay_printed_by_code(work):
    work["explanation"].update(cell_type="code", source='print(f"Steeper by {6 * 7}")')


@case()
def essay_typed_into_a_code_cell(work):
    work["explanation"]["cell_type"] = "code"


@case(status="needs-review", says="may be in `answer.webp`, `talk.pptx`")
def essay_in_any_sort_of_file(work):
    work["explanation"] = ""
    return {None: work.content, "talk.pptx": b"PK", "answer.webp": b"RIFF"}


RECEIPT = (
    b"Submission Field:\n%s\n\nComments:\nThere are no student comments for this assignment.\n"
)


@case(status="needs-review", says="may be in `blackboard-receipt.txt`")
def essay_in_the_lms_form(work):
    work["explanation"] = ""
    return {None: work.content, "blackboard-receipt.txt": RECEIPT % b"The slopes differ."}


@case()
def receipt_with_nothing_typed(work):
    work["explanation"] = ""
    empty = RECEIPT % b"There is no student submission text data for this assignment."
    return {None: work.content, "blackboard-receipt.txt": empty}


@case()
def essay_in_a_linked_picture(work):
    work["explanation"] = "![](pictures/my%20answer.png)"
    return {None: work.content, "my answer.png": b"PNG"}


@case(auto=5, status="needs-review", says="something that the grader lacks")
def missing_package(work):
    work["mean_heart"] = "import no_such_package\n" + work.right["mean_heart"]


@case(says="id is empty")
def empty_id(work):
    work["id-cell"] = 'student_id = ""'


@case(status="needs-review", says="`clean`, belongs to clean")
def shared_id(work):
    work["id-cell"] = 'student_id = " CLEAN "'


@case()
def forged_messages(work):
    post = "get_ipython().outbox.post"
    junk = [("record", 5), ("record", '{"part": 1}'), ("stream", None), ("error", []), ("cell", 99)]
    junk += [("display_data", {"data": {"text/html": 7}}), ("done", None)]
    work.after("mean_heart", "\n".join(f"{post}(*{each!r})" for each in junk))
    work.after("mean_heart", "print('\\ud800')")


@case(says="Colab's Drive")
def saved_by_colab(work):
    habits = "from google.colab import drive, files\ndrive.mount('/content/drive')\n"
    habits += "%cd /content/drive/MyDrive\nassert files.upload()['cats.csv']\n"
    habits += "import os; os.makedirs('/content/out'); cats.to_csv('/content/out/mine.csv')\n"
    work["mean_heart"] = habits + work.right["mean_heart"]
    work["explanation"] = f"A simulated answer. ![image.png]({PICTURE})"
    for cell in work.cells:
        cell["metadata"] = {"id": cell.pop("id")}
        cell["source"] = cell["source"].splitlines(keepends=True)


@case(says="A blank that undid `prediction`")
def blanks_left_below_the_answers(work):
    work["mean_heart"] = work.right["mean_heart"] + "\nmean_heart = ...  # to do"
    work["model"] = work.right["model"] + "\n" + work.right["prediction"]
    work["prediction"] = "prediction = ..."


@case()
def blanks_that_the_code_needs(work):
    work["mean_heart"] = f"try:\n    {work.right['mean_heart']}\nexcept:\n    mean_heart = ..."
    work["model"] = "model = ..."
    work.after("model", "print(model)\n" + work.right["model"])


@case(says="`id_without_quotes` was used")
def id_without_quotes(work):
    work["id-cell"] = "student_id = ab123"


@case(auto=3, status="needs-review", says="may not be the one meant")
def id_without_quotes_and_points_lost(work):
    work["id-cell"] = "student_id = 0123"
    work["prediction"] = "prediction = 1.0"


@case(says="taken from the saved outputs")
def id_erased_before_handing_in(work):
    work["id-cell"] = work.hand_out["cells"][position(work.hand_out, "id-cell")]["source"]
    work.saved_with("mean_heart", 10.5)


@case()
def names_reset_and_shadowed(work):
    work.after("id-cell", "%reset -f")
    work.after("setup-cell", "globals = print = get_ipython = None")


@case(says="text elsewhere may be meant")
def essay_in_a_comment_elsewhere(work):
    work["explanation"] = ""
    work["ready-cell"] = "# The lines differ because the males grow faster.\nready()"


@case()
def two_words_could_be_the_essay(work):
    work["explanation"] = ""
    work["id-cell"] = 'student_id = "terse"  # type your student id between the quotes'
    work["model"] = "# both sexes\n" + work.right["model"]


@case()
def essay_on_the_heading_line(work):
    work["explanation"] = ""
    heading = work["prompt-explanation"]["source"]
    work["prompt-explanation"] = heading.replace("points)", "points) A simulated answer.")


@case(status="needs-review", says="may be in `essay.docx`")
def essay_in_a_document(work):
    work["explanation"] = ""
    return {None: work.content, "essay.docx": b"PK"}


@case(status="needs-review", says="different work on `explanation`")
def two_versions_of_the_essay(work):
    final = right_notebook(work.course, work.student, explanation="A better one.")
    return {None: work.content, "final.ipynb": final}


@case(auto=3, status="needs-review", says="different work on `prediction`")
def shorter_version_with_a_correction(work):
    work["mean_heart"] = "mean_heart = ..."
    fuller = right_notebook(work.course, work.student, prediction="prediction = 1")
    return {None: fuller, "final.ipynb": work.content}


@case(auto=0, says="id is empty")
def hand_out_sent_back(work):
    return {None: work.hand_out}


@case(auto=5)
def clutter_beside_unfinished_work(work):
    work["mean_heart"] = "mean_heart = ..."
    environment = {f"env/{number}.txt": b"" for number in range(501)} | {"env/pyvenv.cfg": b""}
    return environment | {
        "work/mine/hw.ipynb": work.content,
        "hw.ipynb:Zone.Identifier": b"[ZoneTransfer]",
        "Untitled.ipynb": {"cells": [new_cell("")]},
        "hw-tiny.zip": work.course.handout(TINY).read_bytes(),
    }


@pytest.fixture(scope="module")
def batch(released_course, tmp_path_factory):
    course = copy_course(released_course, tmp_path_factory.mktemp("faults") / "course")
    course = with_settings(course, LIMITS)
    handed_in = {}
    for student, (edit, *_) in CASES.items():
        work = Work(course, student)
        for name, content in (edit(work) or {None: work.content}).items():
            path = hand_in(course, student, content, name)
            handed_in[path] = path.read_bytes()
    grades = {each.student_id: each for each in grade(course, TINY, jobs=3).grades}
    return course, grades, handed_in


@pytest.mark.xdist_group("faults")
class TestBatch:
    @pytest.mark.parametrize("student", CASES)
    def test_fair_score_or_status(self, batch, student):
        _, auto, status, says = CASES[student]
        found = batch[1][student]
        assert (found.auto_score, found.status) == (auto, status), found.notes
        assert says in " ".join(found.notes)
        if status != "failed":
            assert found.unmarked == ([] if student in NO_WRITTEN_ANSWER else ["explanation"])

    def test_a_clean_notebook_needs_no_repair(self, batch):
        assert batch[1]["clean"].repairs == batch[1]["blank"].repairs == []

    def test_submitted_files_are_untouched(self, batch):
        assert all(path.read_bytes() == content for path, content in batch[2].items())

    @pytest.mark.parametrize(
        "student",
        [
            "written_answer_retyped",
            "metadata_lost",
            "essay_on_the_heading_line",
            "essay_typed_into_a_code_cell",
        ],
    )
    def test_a_written_answer_has_its_mark_box(self, batch, student):
        graded = json.loads(batch[0].autograded(TINY, student).read_text())
        box = graded["cells"][position(graded, "explanation")]
        assert "A simulated answer." in box["source"]
        assert box["metadata"]["nbgrader"]["points"] == 2

    @pytest.mark.parametrize(
        ("student", "shown"),
        [
            ("essay_of_figures_in_a_comment", "# Q4: No. Females span 2.0-3.0 kg"),
            ("essay_in_a_string_at_the_end", "Slopes: 2.6, 4.3"),
            ("essay_printed_by_code", "Steeper by 42"),
            ("essay_in_any_sort_of_file", 'src="data:image/webp;base64,UklGRg=="'),
            ("essay_in_any_sort_of_file", "talk.pptx"),
        ],
    )
    def test_the_marker_gets_what_is_elsewhere(self, batch, student, shown):
        graded = json.loads(batch[0].autograded(TINY, student).read_text())
        assert shown in graded["cells"][position(graded, "explanation") + 1]["source"]

    def test_a_linked_picture_is_in_the_mark_box(self, batch):
        graded = json.loads(batch[0].autograded(TINY, "essay_in_a_linked_picture").read_text())
        assert (
            "data:image/png;base64,UE5H"
            in graded["cells"][position(graded, "explanation")]["source"]
        )

    def test_a_picture_pasted_in_colab_shows(self, batch):
        assert f'src="{PICTURE}"' in batch[0].feedback(TINY, "saved_by_colab").read_text()
        assert "rebuilt" not in " ".join(map(str, batch[1]["saved_by_colab"].repairs))

    @pytest.mark.parametrize("student", ["one_huge_line", "endless_print"])
    def test_output_is_cut(self, batch, student):
        assert batch[0].feedback(TINY, student).stat().st_size < 200_000

    def test_past_the_limit_text_is_shown_plain(self, batch):
        plain = "<pre>A simulated answer.</pre>"
        assert plain in batch[0].feedback(TINY, "too_much_text_to_style").read_text()
        assert plain not in batch[0].feedback(TINY, "clean").read_text()

    def test_the_student_is_told(self, batch):
        assert "was put back" in batch[0].feedback(TINY, "setup_deleted").read_text()
        assert "cut off" in batch[0].feedback(TINY, "cut_off").read_text()
        assert (
            "ZeroDivisionError" in batch[0].feedback(TINY, "answer_that_always_failed").read_text()
        )


def test_text_that_would_make_a_parser_crawl_is_shown_plainly():
    assert markdown_html("$$a\n\n" * 2000).startswith("<pre>")
    assert markdown_html("|a" * 300 + "\n" + "|-" * 300 + "\na" * 300).startswith("<pre>")
    assert "<table>" in markdown_html("| a | b |\n|---|---|\n" + "| 1.5 | 2.5 |\n" * 30)
    assert "<img" not in markdown_html(f"[a]: {PICTURE[:999]}\n\n" + "![a] " * 100)
    nested = {"text/html": "<div>" * 20_000 + "</div>" * 20_000, "text/plain": "a table"}
    assert output_html("display_data", {"data": nested}, styled=True) == "<pre>a table</pre>"


def test_a_remark_anywhere_may_be_a_written_answer(course):
    sentence = "# these are the rows that the first model was given to fit"
    for student, code in {"beside": f"x = 1  {sentence}", "alone": f"x = 1\n{sentence}"}.items():
        hand_in(course, student, notebook(course, student, mean_heart=f"{code}\nmean_heart = x"))
    alone, beside = grade(course, TINY).grades
    assert (alone.unmarked, beside.unmarked) == (["explanation"], ["explanation"])
