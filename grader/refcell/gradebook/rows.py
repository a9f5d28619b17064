"""What the store reads out of the gradebook, as plain values."""

from typing import NamedTuple


class StudentRow(NamedTuple):
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
