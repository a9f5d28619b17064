import re
import subprocess
import sys
from typing import get_args

from refcell.answers.verdict import UNATTEMPTED, Status, Verdict, as_written
from refcell.notebook.display import Notice, Tone, verdict_notice


def test_text_stays_text():
    page = Notice("<i>", "`<script>` & <img src=x onerror=y> \\1").html()
    assert re.findall(r"<(\w+)", page) == ["div", "strong", "code"]
    assert "&lt;script&gt;</code> &amp; &lt;img src=x onerror=y&gt; \\1" in page


def test_every_status_and_tone_can_be_told_without_colour():
    texts = {
        verdict_notice(Verdict(status, (as_written("Same words."),))).text() for status in Status
    }
    assert len(texts) == len(Status)
    assert len({Notice("a", "b", tone).text() for tone in get_args(Tone)}) == len(get_args(Tone))


def test_the_label_is_not_said_twice():
    assert verdict_notice(Verdict(Status.RIGHT)).text() == "✓ Right."
    assert verdict_notice(UNATTEMPTED).text() == "○ Not attempted yet."


def test_importing_the_verbs_loads_no_heavy_library():
    code = "import sys, refcell.notebook.verbs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"IPython", "matplotlib", "nbformat", "statsmodels"} & set(loaded)
