"""Finds the extensions in the settings that cannot be given to exactly one student."""

from refcell.course.folder import Course
from refcell.course.settings import SETTINGS_FILE
from refcell.course.submissions.students import Students
from refcell.errors import RefcellError


def extension_problems(course: Course, assignment: str) -> list[str]:
    """Returns a warning for each deadline extension in refcell.toml that matches no student or
    several, or conflicts with another. Nothing is checked until work has been collected, since the
    course may know no students before then.
    """
    extensions = course.settings.of(assignment).extensions
    if not extensions or not course.submitters(assignment):
        return []
    students, problems = Students.read(course), []
    where = f"{SETTINGS_FILE}, in the extensions for {assignment}:"
    first_name_of: dict[str, str] = {}  # by student
    for name, until in extensions.items():
        try:
            first = first_name_of.setdefault(student := students.require(name), name)
        except RefcellError as error:
            problems.append(
                f"{where} {error} That extension is not applied, so its student may be charged "
                "for lateness. Correct the name, or add the student with `refcell roster`."
            )
            continue
        if extensions[first] != until:
            problems.append(f"{where} {first!r} and {name!r} are both {student}. Keep only one.")
    return problems
