"""Downloads and gradebooks of a simulated class, as each LMS writes them."""

import csv
import io
from dataclasses import dataclass
from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile

SYSTEMS = ["canvas", "moodle", "blackboard", "brightspace"]
ON_TIME, LATE = datetime(2027, 2, 1, 9, 26), datetime(2027, 2, 2, 21, 5)


@dataclass(frozen=True)
class Simulated:
    first: str
    last: str
    login: str
    number: int

    @property
    def email(self):
        return f"{self.login}@example.edu"


ZOE = Simulated("Zoë", "O'Neil-Núñez", "z_oneil", 101)
SAM, OTHER_SAM = Simulated("Sam", "Lee", "slee1", 102), Simulated("Sam", "Lee", "slee2", 103)
WEI, JO = Simulated("伟", "李", "wli", 104), Simulated("Jo", "Smith, Jr.", "jsmith", 105)
ABSENT = Simulated("Al", "Absent", "absent", 106)
CLASS = [ZOE, SAM, OTHER_SAM, WEI, JO, ABSENT]


def zipped(files):
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def saved(path, content):
    """Writes text, bytes, or a zip of a dict's files."""
    content = zipped(content) if isinstance(content, dict) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def handed_in(system, who, content, name="hw-tiny.ipynb", time=ON_TIME, box=1):
    """One student's attempt in a download. `box` numbers the assignment in the LMS."""
    full = f"{who.first} {who.last}"
    if system == "canvas":
        sortable = "".join(filter(str.isalnum, who.last + who.first)).lower()
        late = "_LATE" * (time >= LATE)
        return {f"{sortable}{late}_{who.number}_5{time:%m%d%H}{who.number}_{name}": content}
    if system == "moodle":
        return {f"{full}_{box}{who.number}_assignsubmission_file/{name}": content}
    if system == "blackboard":
        stem = f"HW_{box} tiny_{who.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
        receipt = f"Name: {full} ({who.login})\r\nAssignment: HW_{box} tiny\r\n"
        return {f"{stem}.txt": receipt, f"{stem}_{name}": content}
    when = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
    return {f"{who.number}-9{box} - {full} - {when}/{name}": content, "index.html": "<html>"}


def gradebook(system, people=CLASS, grades=None, times=None, box=1):
    """Worth 20 points, beside other columns. `grades` and `times` are by student."""
    grades, times = grades or {}, times or {}
    rows = _HEADERS[system] + [
        _row(system, who, grades.get(who, ""), times.get(who), box) for who in people
    ]
    if system == "canvas":
        rows.append(["Student, Test", 999, "", "f00d", "Stats", "", "", ""])
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if system == "blackboard" else csv.QUOTE_MINIMAL
    csv.writer(text, quoting=quoting, lineterminator="\r\n").writerows(rows)
    return "\ufeff" + text.getvalue()


_HEADERS = {
    "canvas": [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        + ["Quiz on tiny things (70)", "Homework 1: Tiny (71)", "Current Score"],
        ["", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "5.00", "20.00", "(read only)"],
    ],
    "moodle": [
        ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
        + ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
        + ["Feedback comments"]
    ],
    "blackboard": [
        ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
        + ["Total [Total Pts: up to 25 Score] |70", "HW Tiny [Total Pts: 20 Score] |71"]
    ],
    "brightspace": [
        ["OrgDefinedId", "Username", "Last Name", "First Name", "Email"]
        + ["Quiz Points Grade <Numeric MaxPoints:5>"]
        + ["Tiny Points Grade <Numeric MaxPoints:20 Weight:10 Category:Homework>"]
        + ["End-of-Line Indicator"]
    ],
}


def _row(system, who, grade, time, box):
    number = f"00{who.number}7"
    if system == "canvas":
        name = f"{who.last}, {who.first}"
        return [name, who.number, number, who.login, "Stats", "4.50", grade, "90.00"]
    if system == "moodle":
        person = [f"Participant {box}{who.number}", f"{who.first} {who.last}", who.email]
        when = f"{time:%A, %d %B %Y, %I:%M %p}" if time else "-"
        return [*person, "Submitted", grade, "20.00", "Yes", when, "-", 'Line one\n"two", three']
    if system == "blackboard":
        return [who.last, who.first, who.login, number, "2027-01-30 10:00:00", "Yes", "4.5", grade]
    return [f"#{number}", f"#{who.login}", who.last, who.first, who.email, "4.5", grade, "#"]
