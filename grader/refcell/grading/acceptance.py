"""Tells whether a reason for review is one that a person has already accepted."""

from collections.abc import Iterable

from refcell.wording.message import Message

# Values that may change while the reason stays the same, such as the text of an error.
INCIDENTAL = {"problem", "limit", "detail"}
# The reasons that come of comparing the ids in a class's notebooks.
ID_REVIEWS = ("review.id-of-classmate", "review.id-shared", "review.former-id-of-classmate")


def unaccepted(reasons: Iterable[Message], accepted: Iterable[Message]) -> list[Message]:
    """The reasons that are not among those accepted. Their wording is no part of it."""
    covered = list(map(_essence, accepted))
    return [reason for reason in reasons if _essence(reason) not in covered]


def _essence(reason: Message) -> Message:
    values = {
        name: _essence(value) if isinstance(value, Message) else value
        for name, value in reason.values.items()
        if name not in INCIDENTAL
    }
    return Message(reason.code, values)
