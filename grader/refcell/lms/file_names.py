"""How each LMS names the files in a download. Each reader gives a submission for each file."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from dateutil import parser

from refcell.errors import RefcellError
from refcell.lms.archive import STUDENT_LIMIT, File
from refcell.lms.person import Person, named
from refcell.lms.submission import Submission

_CANVAS = re.compile(
    r"(?:(?P<anon>(?:LATE_)?anon_(?P<code>[A-Za-z0-9]{5}))"
    r"|(?P<who>(?P<name>[^\sA-Z.-]*?)(?:_LATE|_late)?_(?P<user>[1-9]\d*)))"
    r"_(?:(?P<attachment>[1-9]\d*)_(?P<rest>.+)|(?P<page>(?:text|link)\.html))"
)
_MOODLE = re.compile(
    r"(?P<who>(?P<name>.*?)_(?P<participant>\d+))_assignsubmission_[a-z]+(?:_(?P<rest>.*))?"
)
_BLACKBOARD = re.compile(  # the word `attempt` is translated
    r"(?P<who>(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5}))(?:_(?P<rest>.+)|\.txt)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<who>(?P<user>\d+)-(?P<folder>\d+) - (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! - ).)*\b20\d\d\b(?:(?! - ).)*))(?: - (?P<rest>.+))?"
)
_CLOCK = re.compile(
    r"(?P<day>.+) (?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d) ?(?P<half>[AaPp]\.? ?[Mm])?\.?"
)


def _matches(files: list[File], pattern: re.Pattern[str]) -> list[tuple[re.Match[str], File]]:
    """The files with a name or folder that fits, each renamed to what follows the LMS's part."""
    found = []
    for file in files:
        for at, part in enumerate(file.parts):
            if match := pattern.fullmatch(part):
                found.append((match, file.at(match["rest"], *file.parts[at + 1 :])))
                break
    return found


def canvas(files: list[File], assignment: str) -> Iterator[Submission]:
    names = [(match, file) for file in files if (match := _CANVAS.fullmatch(file.parts[-1]))]
    owners = defaultdict(set)
    for match, file in names:
        owners[match["user"] or match["code"]].add((match["name"], file.parts[:-1]))
    if len(names) < len(files) / 2 or any(len(each) > 1 for each in owners.values()):
        return  # a plain `ada_2027_1_hw.ipynb` looks the same, but shares its number with others
    for match, file in names:
        who = match["who"] or match["anon"]
        ids = {"canvas": match["user"]} if match["user"] else {"label": f"anon-{match['code']}"}
        attachment = match["attachment"]
        yield Submission(
            Person(ids=ids, alias=match["name"] or ""),
            [file.at(match["rest"] or match["page"])],
            order=int(attachment) if attachment else None,
            late=bool(re.search(r"^LATE_|_(LATE|late)_\d+$", who)),
            feedback_prefix=f"{who}_{attachment or 0}_",
        )


def moodle(files: list[File], assignment: str) -> Iterator[Submission]:
    for match, file in _matches(files, _MOODLE):
        name = "" if match["name"] == "Participant" else match["name"].replace("_", " ")
        yield Submission(
            named(name, {f"moodle/{assignment}": match["participant"]}),
            [file],
            order=file.zipped_at,
            feedback_prefix=f"{match['who']}_assignsubmission_file/",
        )


def blackboard(files: list[File], assignment: str) -> Iterator[Submission]:
    names = _matches(files, _BLACKBOARD)
    people = {}
    for match, file in names:
        person = None if match["rest"] else _on_receipt(file)
        if person and match["head"].endswith(f"_{person.ids['login']}"):
            people[match["head"]] = person
    # Titles and user names can both hold underscores: a receipt shows where the title ends.
    titles = [head.removesuffix(person.ids["login"]) for head, person in people.items()]
    shared = os.path.commonprefix([match["head"] for match, _ in names])
    titles.append(shared[: shared.rfind("_") + 1])
    for match, file in names:
        title = next(title for title in titles if match["head"].startswith(title))
        yield Submission(
            people.get(match["head"]) or Person(ids={"login": match["head"].removeprefix(title)}),
            [file if match["rest"] else file.at("blackboard-receipt.txt")],
            attempt=match["time"],
            time=read_time("{}-{}-{} {}:{}:{}".format(*match["time"].split("-"))),
            feedback_prefix=f"{match['who']}_",
        )


def _on_receipt(file: File) -> Person | None:
    """From its first line, `Name: Ada Lovelace (alovelace)`."""
    with suppress(RefcellError):  # the damage is reported when the student's files are read
        start = file.read()[:500] if STUDENT_LIMIT.allows(file.size, 1) else b""
        if line := re.match(r"[^:\n]*: *(.*) \((.+)\)", start.decode(errors="replace")):
            return named(line[1], {"login": line[2]})
    return None


def brightspace(files: list[File], assignment: str) -> Iterator[Submission]:
    names = _matches(files, _BRIGHTSPACE)
    # One number is the student's and the other the assignment's, which all the files share.
    varies = {key: len({match[key] for match, _ in names}) > 1 for key in ("user", "folder")}
    user = "folder" if varies["folder"] and not varies["user"] else "user"
    for match, file in names:
        name, ids = match["name"], {"brightspace": match[user]}
        if number := re.search(r"\b[A-Za-z]{0,2}\d{5,}\b", name):  # some sites add it to the name
            name, ids["number"] = name.replace(number[0], "").strip(" -_"), number[0]
        clock = _CLOCK.fullmatch(" ".join(match["time"].split()))
        yield Submission(
            named(name, ids),
            [file],
            attempt=match["time"],
            time=read_time(clock.expand(r"\g<day> \g<hour>:\g<minute> \g<half>"))
            if clock
            else None,
            feedback_prefix=match["who"] + (" - " if match["rest"] else "/"),
        )


def read_time(text: str) -> datetime | None:
    """A full date and time, in English. None if 03-04-2027 leaves the month in doubt."""
    if not re.search(r"[A-Za-z]{3}.*\d{4}.*\d:\d\d|^\d{4}-\d\d-\d\d \d+:", text):
        return None
    try:
        return parser.parse(re.sub(r"(?i)\b([ap])\.? ?m\b\.?", r"\1m", text), ignoretz=True)
    except (ValueError, OverflowError):
        return None


READERS = {"moodle": moodle, "blackboard": blackboard, "brightspace": brightspace, "canvas": canvas}
