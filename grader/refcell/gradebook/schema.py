"""Defines the tables that refcell adds to nbgrader's gradebook. nbgrader ignores them.

They refer to assignments, students and parts by name, and not by nbgrader's row ids. So their data
survives when nbgrader deletes a row, or one of its migrations rebuilds a table.
"""

GRADEBOOK_FORMAT = 3
# This is the name by which refcell knows the row `c` of base_cell. It must agree with `cell_name`.
CELL_NAME = """(SELECT CASE count(*) WHEN 1 THEN '' ELSE own.name || ':' END
    FROM notebook own JOIN notebook sibling ON sibling.assignment_id = own.assignment_id
    WHERE own.id = c.notebook_id) || c.name"""

TABLES = [
    """CREATE TABLE refcell_decision (number INTEGER PRIMARY KEY AUTOINCREMENT, assignment TEXT,
    subject TEXT, student TEXT, part TEXT, about TEXT, value TEXT, said TEXT, person TEXT,
    reason TEXT, step TEXT, time TEXT, taken_back INTEGER DEFAULT 0)""",
    "CREATE INDEX refcell_decision_student ON refcell_decision (assignment, student)",
    "CREATE INDEX refcell_decision_step ON refcell_decision (assignment, step)",
    # There is one result for each version of a student's files. The newest row counts.
    """CREATE TABLE refcell_result (number INTEGER PRIMARY KEY AUTOINCREMENT, assignment TEXT,
    student TEXT, files TEXT, result TEXT, UNIQUE (assignment, student, files))""",
    "CREATE INDEX refcell_result_format ON refcell_result (json_extract(result, '$.format'))",
    # These are the points that the marks in nbgrader's own tables are out of.
    """CREATE TABLE IF NOT EXISTS refcell_scale
    (assignment TEXT, part TEXT, points REAL, PRIMARY KEY (assignment, part))""",
    # This is the last entry of the history that `refcell grade` has told the instructor about.
    "CREATE TABLE refcell_reported (assignment TEXT PRIMARY KEY, number INTEGER)",
    # These are the flags in Formgrader that refcell raised. Any other is a marker's own.
    "CREATE TABLE IF NOT EXISTS refcell_flag (notebook_id TEXT PRIMARY KEY)",
    # This says who is marking each answer, until a time in seconds since 1970, or null for a file.
    """CREATE TABLE IF NOT EXISTS refcell_claim (assignment TEXT, part TEXT, student TEXT,
    holder TEXT, until REAL, PRIMARY KEY (assignment, part, student))""",
    "CREATE TABLE refcell_format (format INTEGER)",
    f"INSERT INTO refcell_format VALUES ({GRADEBOOK_FORMAT})",
]

_FORGET_REMOVED = [
    *(
        f"DELETE FROM refcell_{table} WHERE student NOT IN (SELECT id FROM student UNION SELECT '')"
        for table in ("decision", "result", "claim")
    ),
    "DELETE FROM refcell_flag WHERE notebook_id NOT IN (SELECT id FROM submitted_notebook)",
]
# These are on nbgrader's own tables, where a migration can drop them. So each is checked for
# whenever the gradebook is opened. The trigger erases a student whom nbgrader removes.
ON_NBGRADERS_TABLES = {
    "refcell_grade_notebook": ["CREATE INDEX refcell_grade_notebook ON grade (notebook_id)"],
    "refcell_comment_notebook": ["CREATE INDEX refcell_comment_notebook ON comment (notebook_id)"],
    "refcell_submission": ["CREATE INDEX refcell_submission ON submitted_notebook (assignment_id)"],
    "refcell_student_removed": [
        *_FORGET_REMOVED,
        f"""CREATE TRIGGER refcell_student_removed AFTER DELETE ON student
        BEGIN {"; ".join(_FORGET_REMOVED)}; END""",
    ],
}


def cell_name(notebook: str, cell: str, notebooks: int) -> str:
    """Returns a name for a cell that is unique in its assignment: the cell's id, or `notebook:id`
    if the assignment has several notebooks.
    """
    return cell if notebooks == 1 else f"{notebook}:{cell}"
