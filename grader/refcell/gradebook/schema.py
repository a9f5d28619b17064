"""The tables, indexes and triggers that refcell adds to nbgrader's gradebook, which ignores them.

Format 1 had only `refcell_result`, with its first two columns, `refcell_scale` and the indexes.
"""

from collections.abc import Iterator

from refcell.gradebook.history import Cause

GRADEBOOK_FORMAT = 2
# Each field of a mark, with the table and column in which it is kept.
MARK_COLUMNS = {
    "automatic": ("grade", "auto_score"),
    "points": ("grade", "manual_score"),
    "extra_credit": ("grade", "extra_credit"),
    "comment": ("comment", "manual_comment"),
    "ticks": ("refcell_ticks", "ticks"),
}
# The name that refcell knows the row `c` of base_cell by. It must agree with `cell_name`.
CELL_NAME = """(SELECT CASE count(*) WHEN 1 THEN '' ELSE own.name || ':' END
    FROM notebook own JOIN notebook sibling ON sibling.assignment_id = own.assignment_id
    WHERE own.id = c.notebook_id) || c.name"""

_TABLES = [
    "CREATE TABLE IF NOT EXISTS refcell_result (notebook_id TEXT PRIMARY KEY, result TEXT)",
    "ALTER TABLE refcell_result ADD COLUMN accepted TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE refcell_result ADD COLUMN set_aside TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE refcell_result ADD COLUMN doubts TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE refcell_result ADD COLUMN others TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE refcell_result ADD COLUMN format_1_files TEXT NOT NULL DEFAULT ''",
    # What typed marks are out of. Formgrader's Generate can put older points in nbgrader's table.
    """CREATE TABLE IF NOT EXISTS refcell_scale
    (assignment TEXT, part TEXT, points REAL, PRIMARY KEY (assignment, part))""",
    # It holds names and no row ids, so that it outlives a submission that nbgrader deletes.
    """CREATE TABLE refcell_history (number INTEGER PRIMARY KEY, time TEXT, assignment TEXT,
    student TEXT, part TEXT, field TEXT, old_value, new_value, cause TEXT, person TEXT,
    reason TEXT)""",
    # The triggers read the cause from here. It is empty outside the store's own transactions.
    "CREATE TABLE refcell_author (cause TEXT, person TEXT, reason TEXT)",
    # The last entry of the history that `refcell grade` has told the instructor about.
    "CREATE TABLE refcell_reported (assignment TEXT PRIMARY KEY, number INTEGER)",
    # The flags in Formgrader that refcell raised. Any other is a marker's, and is left alone.
    "CREATE TABLE refcell_flag (notebook_id TEXT PRIMARY KEY)",
    """CREATE TRIGGER refcell_flag_lowered AFTER UPDATE OF flagged ON submitted_notebook
    WHEN NOT NEW.flagged BEGIN DELETE FROM refcell_flag WHERE notebook_id = NEW.id; END""",
    """CREATE TABLE refcell_rubric
    (assignment TEXT, part TEXT, rubric TEXT, PRIMARY KEY (assignment, part))""",
    """CREATE TABLE refcell_ticks
    (notebook_id TEXT, cell_id TEXT, ticks TEXT, PRIMARY KEY (notebook_id, cell_id))""",
    """CREATE TRIGGER refcell_grade_removed AFTER DELETE ON grade BEGIN DELETE FROM refcell_ticks
    WHERE notebook_id = OLD.notebook_id AND cell_id = OLD.cell_id; END""",
    # Who has an answer in hand. `until` is in seconds since 1970, or null for a split file.
    """CREATE TABLE refcell_claim (assignment TEXT, part TEXT, student TEXT, holder TEXT,
    until REAL, PRIMARY KEY (assignment, part, student))""",
    "CREATE TABLE refcell_format (format INTEGER)",
    f"INSERT INTO refcell_format VALUES ({GRADEBOOK_FORMAT})",
    "CREATE INDEX refcell_history_student ON refcell_history (assignment, student)",
    "CREATE INDEX refcell_result_format ON refcell_result (json_extract(result, '$.format'))",
    "CREATE INDEX IF NOT EXISTS refcell_grade_notebook ON grade (notebook_id)",
    "CREATE INDEX IF NOT EXISTS refcell_comment_notebook ON comment (notebook_id)",
    "CREATE INDEX IF NOT EXISTS refcell_submission ON submitted_notebook (assignment_id)",
    """CREATE TRIGGER refcell_result_removed AFTER DELETE ON submitted_notebook
    BEGIN DELETE FROM refcell_result WHERE notebook_id = OLD.id; END""",
]

_FORGET_REMOVED = [
    "DELETE FROM refcell_history WHERE student NOT IN (SELECT id FROM student)",
    "DELETE FROM refcell_claim WHERE student NOT IN (SELECT id FROM student)",
    "DELETE FROM refcell_flag WHERE notebook_id NOT IN (SELECT id FROM submitted_notebook)",
]
STUDENT_TRIGGER = "refcell_student_removed"
# These delete the rows of students who have been removed, now and from now on. They are run on
# any gradebook that lacks the trigger, and do not change its format.
FORGETTING_STUDENTS = [
    *_FORGET_REMOVED,
    f"""CREATE TRIGGER IF NOT EXISTS {STUDENT_TRIGGER} AFTER DELETE ON student
    BEGIN {"; ".join(_FORGET_REMOVED)}; END""",
]


def cell_name(notebook: str, cell: str, notebooks: int) -> str:
    """The cell's id. With several notebooks an id may repeat, so the notebook is named too."""
    return cell if notebooks == 1 else f"{notebook}:{cell}"


def additions() -> Iterator[str]:
    """The statements that take a gradebook of format 1, or a new one, to the present format."""
    yield from _TABLES
    for field, (table, column) in MARK_COLUMNS.items():
        old, new = f"nullif(OLD.{column}, '')", f"nullif(NEW.{column}, '')"
        for event, row, before, after in [
            ("INSERT", "NEW", "NULL", new),
            ("UPDATE", "NEW", old, new),
            ("DELETE", "OLD", old, "NULL"),
        ]:
            yield f"""CREATE TRIGGER refcell_{field}_{event.lower()} AFTER {event} ON {table}
            WHEN {before} IS NOT {after} BEGIN
            INSERT INTO refcell_history SELECT NULL, strftime('%Y-%m-%d %H:%M:%f', 'now'),
                a.name, s.student_id, {CELL_NAME}, '{field}', {before}, {after},
                coalesce(w.cause, '{Cause.NBGRADER}'), coalesce(w.person, ''),
                coalesce(w.reason, '')
            FROM submitted_notebook n JOIN submitted_assignment s ON s.id = n.assignment_id
            JOIN assignment a ON a.id = s.assignment_id JOIN base_cell c ON c.id = {row}.cell_id
            LEFT JOIN refcell_author w ON 1 WHERE n.id = {row}.notebook_id; END"""
