import re
import stat
from datetime import datetime
from zipfile import ZIP_BZIP2, ZipFile, ZipInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lms_files import CLASS, LATE, ON_TIME, SAM, SYSTEMS, ZOE, handed_in, saved, zipped
from refcell.errors import RefcellError
from refcell.lms import archive
from refcell.lms.archive import File, Limit, Listing, open_download
from refcell.lms.download import read_download
from refcell.lms.ids import new_student_id
from refcell.lms.person import Person
from refcell.lms.unpacking import unpack


def listed(files):
    return [
        File(name, tuple(name.split("/")), len(data), data.encode) for name, data in files.items()
    ]


def read(files, name="download"):
    files = files if isinstance(files, dict) else dict.fromkeys(files, "")
    return read_download(Listing(listed(files)), name, "hw-cats")


def paths(submission):
    return sorted("/".join(file.parts) for file in submission.files)


def unpacked(path):
    with open_download(path) as listing:
        return unpack(listing.files, listing.refused), listing.refused


@pytest.mark.parametrize("wrapper", ["", "Downloads/submissions (2)/"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_is_recognised_and_namesakes_stay_two(system, wrapper):
    files = {"notes.docx": ""}
    for who in CLASS:
        files |= handed_in(system, who, who.login, "my_1_2_work.ipynb")
    download = read({wrapper + name: data for name, data in files.items()})
    assert download.system == system
    assert [each.file for each in download.unplaced] == [f"{wrapper}notes.docx"]
    found = [unpack(each.files, [])["my_1_2_work.ipynb"] for each in download.submissions]
    assert found == [who.login.encode() for who in CLASS]


@pytest.mark.parametrize(
    ("name", "ids", "late", "path"),
    [
        ("lee2sam_7_80_hw (1)-2.ipynb", {"canvas": "7"}, False, "hw (1)-2.ipynb"),
        ("de_la_cruz_LATE_7_80_5_6_a.ipynb", {"canvas": "7"}, True, "5_6_a.ipynb"),
        ("lateana_7_80_a_LATE_9.ipynb", {"canvas": "7"}, False, "a_LATE_9.ipynb"),
        ("leesam_7_text.html", {"canvas": "7"}, False, "text.html"),
        ("LATE_anon_x4Kq9_80_a.ipynb", {"label": "anon-x4Kq9"}, True, "a.ipynb"),
        ("Sam Lee_7_assignsubmission_file_/x/a.ipynb", {"moodle/hw-cats": "7"}, False, "x/a.ipynb"),
        ("Sam Lee_7_assignsubmission_file_a_b.ipynb", {"moodle/hw-cats": "7"}, False, "a_b.ipynb"),
        ("HW_1_slee_poging_2027-02-01-09-26-00_a.ipynb", {"login": "slee"}, False, "a.ipynb"),
        (
            "7-91 - Sam Lee - Feb 1, 2027 926 AM - a - b.zip",
            {"brightspace": "7"},
            False,
            "a - b.zip",
        ),
        (
            "7-91 - Lee Sam-101234567 - Feb 1, 2027 926 AM/a.ipynb",
            {"brightspace": "7", "number": "101234567"},
            False,
            "a.ipynb",
        ),
    ],
)
def test_variant_names(name, ids, late, path):
    [submission] = read([name]).submissions
    assert (submission.person.ids, submission.late, paths(submission)) == (ids, late, [path])


@pytest.mark.parametrize(
    "time",
    [
        "Sep 24, 2024 926 PM",
        "Sep 24, 2024 9:26 PM",
        "Sept 24, 2024 9_26\u202fp.m.",
        "24 September, 2024 2126",
        "2024-09-24 926 PM",
    ],
)
def test_brightspace_times(time):
    [submission] = read([f"7-91 - Sam Lee - {time}/a.ipynb"]).submissions
    assert submission.time == datetime(2024, 9, 24, 21, 26)


def test_attempts_whose_order_is_unknown_are_all_kept():
    download = read([f"7-91 - Sam Lee - {day} maart 2027 1005/a.ipynb" for day in (9, 10)])
    assert len(download.submissions[0].files) == 2
    assert download.submissions[0].time is None
    assert "cannot read the time" in download.notes[0]


def test_brightspaces_student_number_is_the_one_that_varies():
    download = read([f"91-{n} - Sam Lee - Feb 1, 2027 926 AM/a.ipynb" for n in (7, 8)])
    assert [each.person.ids["brightspace"] for each in download.submissions] == ["7", "8"]


def test_a_blackboard_receipt_shows_where_the_username_begins():
    [submission] = read(handed_in("blackboard", ZOE, "")).submissions
    assert submission.person == Person(ZOE.first, ZOE.last, {"login": "z_oneil"})


@pytest.mark.parametrize("system", ["blackboard", "brightspace"])
def test_the_latest_attempt_with_a_notebook_is_taken(system):
    files = handed_in(system, SAM, "second", time=LATE) | handed_in(system, SAM, "first")
    download = read(files | handed_in(system, SAM, "", "a.pdf", LATE.replace(day=10)))
    [submission] = download.submissions
    assert submission.time == LATE > ON_TIME
    assert unpack(submission.files, [])["hw-tiny.ipynb"] == b"second"
    assert download.unplaced[-1].file.endswith("a.pdf")


@pytest.mark.parametrize(
    ("files", "name", "students"),
    [
        (["ada.ipynb", "hw-cats_bo (1).ipynb", "cy_HW_cats.zip"], "x", ["ada", "bo", "cy"]),
        (["all/ada/hw-cats.ipynb", "all/bo/deep/b.pdf"], "x", ["ada", "bo"]),
        (["Sam Lee.ipynb", "Sam Lee (1).ipynb"], "x", ["Sam Lee", "Sam Lee (1)"]),
        (["ada_2027_1_hw.ipynb", "bo_2027_1_hw.ipynb"], "x", ["ada_2027_1_hw", "bo_2027_1_hw"]),
        (["ada/my_1_2_a.ipynb", "bo/my_1_2_a.ipynb"], "x", ["ada", "bo"]),
        (["hw-cats/hw-cats.ipynb", "hw-cats/datasets/cats.csv"], "ada", ["ada"]),
        (["ada/mywork.ipynb"], "x", ["ada"]),
        (["submissions/ada.ipynb"], "x", ["ada"]),
        (["20271234.ipynb"], "20271234", ["20271234"]),
        (["hw-cats (3).ipynb"], "hw-cats (3)", []),
    ],
)
def test_plain_downloads(files, name, students):
    download = read(files, name)
    assert download.system == "plain"
    assert [each.person.ids["label"] for each in download.submissions] == students
    assert sum(len(each.files) for each in download.submissions) + len(download.unplaced) == len(
        files
    )


def test_a_students_own_zip_is_opened_and_clutter_ignored(tmp_path):
    inner = {"a.ipynb": b"\xef\xbb\xbf{}", "__MACOSX/._a.ipynb": "", "more.zip": zipped({"b": "b"})}
    clutter = dict.fromkeys([".DS_Store", ".ipynb_checkpoints/a.ipynb", "x/__pycache__/a.pyc"], "")
    files, refused = unpacked(saved(tmp_path / "d.zip", {"own.zip": zipped(inner), **clutter}))
    assert files == {"own/a.ipynb": b"\xef\xbb\xbf{}", "own/more/b": b"b"}
    assert not refused


def test_escaping_paths_and_links_are_refused(tmp_path):
    link = ZipInfo("link.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    escaping = ["../a.ipynb", "/a.ipynb", "x/../../a.ipynb", "..\\a.ipynb", "C:\\a.ipynb"]
    inner = zipped(dict.fromkeys([*escaping, link, "fine.ipynb"], "x"))
    files, refused = unpacked(saved(tmp_path / "d.zip", {"own.zip": inner}))
    assert list(files) == ["own/fine.ipynb"]
    assert [each.file for each in refused] == [f"own.zip/{n}" for n in [*escaping, "link.ipynb"]]


def test_links_in_a_folder_are_never_followed(tmp_path):
    key = saved(tmp_path / "private/key.ipynb", "key")
    folder = saved(tmp_path / "download/a.ipynb", "a").parent
    (folder / "b.ipynb").symlink_to(key)
    (folder / "c").symlink_to(key.parent)
    files, refused = unpacked(folder)
    assert (list(files), [each.file for each in refused]) == (["a.ipynb"], ["b.ipynb", "c"])
    with open_download(folder) as listing, pytest.raises(RefcellError, match="changed"):
        (folder / "b.ipynb").replace(folder / "a.ipynb")
        listing.files[0].read()


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "STUDENT_LIMIT", Limit(megabytes=1, files=5))
    big = bytes(2**20 + 1)
    download = {"a.ipynb": "a", "film.mp4": big, "bomb.zip": zipped({"b": big})}
    files, refused = unpacked(saved(tmp_path / "d.zip", download))
    assert list(files) == ["a.ipynb", "bomb.zip"]
    assert [each.file for each in refused if "limit of 1 MB" in each.reason] == [
        "bomb.zip",
        "film.mp4",
    ]
    monkeypatch.setattr(archive, "DOWNLOAD_LIMIT", Limit(megabytes=1, files=5))
    for whole in tmp_path / "d.zip", saved(tmp_path / "folder/big", big).parent:
        with pytest.raises(RefcellError, match="is over the limit"):
            unpacked(whole)


def test_a_zip_that_understates_its_size_or_cannot_be_bounded_is_not_open_download(tmp_path):
    size = 3_000_000
    lying = zipped({"a": bytes(size)}).replace(
        size.to_bytes(4, "little"), (9).to_bytes(4, "little")
    )
    with ZipFile(tmp_path / "odd.zip", "w", ZIP_BZIP2) as odd:
        odd.writestr("a", "a")
    download = {"lying.zip": lying, "odd.zip": (tmp_path / "odd.zip").read_bytes(), "cut.zip": "PK"}
    files, refused = unpacked(saved(tmp_path / "d.zip", download))
    assert files.keys() == {each.file for each in refused} == download.keys()


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.sets(st.from_regex(r"[aA. :]{1,2}(/[aA. ]{1,2})?", fullmatch=True), max_size=6))
def test_no_file_overwrites_another_on_any_file_system(names):
    files = unpack(listed({name: name for name in names}), [])
    assert {data.decode() for data in files.values()} == names
    folded = [f"{path.casefold()}/" for path in files]
    assert sum(one.startswith(other) for one in folded for other in folded) == len(names)
    assert not any(part.startswith(".") for path in files for part in path.split("/"))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.text(), st.sampled_from(["name", "login", "label"]))
def test_student_ids_are_safe_folder_names(text, kind):
    person = Person.named(text, {}) if kind == "name" else Person(ids={kind: text})
    first = new_student_id(person, set())
    assert not re.search(r"^$|^[.-]|\.$|[+*?\[\]/\\:\s\x00]", first)
    assert len(first.encode()) < 255
    assert new_student_id(person, {first.casefold()}) == f"{first}-2"


@pytest.mark.parametrize(
    ("who", "ids"), [("N0123456", {"number": "N0123456"}), ("aex", {"login": "aex"})]
)
def test_brightspace_with_an_id_before_the_name(who, ids):
    name = f"123457-805510 - {who} - Ada Example- 5 March 2018 1205 - a.ipynb"
    [submission] = read([name]).submissions
    assert submission.person == Person("Ada", "Example", {"brightspace": "123457", **ids})
    assert (submission.time, paths(submission)) == (datetime(2018, 3, 5, 12, 5), ["a.ipynb"])
