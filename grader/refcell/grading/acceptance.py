"""Tells whether two reasons for review are the same reason."""

from collections.abc import Iterable

from refcell.wording.message import Message

# These values may change while the reason stays the same, as the text of an error does.
INCIDENTAL = {"problem", "limit", "detail", "typed", "now", "out_of", "marks"}


def unaccepted(reasons: Iterable[Message], accepted: Iterable[Message]) -> list[Message]:
    """Returns the reasons for review that match none in `accepted`, ignoring minor details."""
    covered = list(map(essence, accepted))
    return [reason for reason in reasons if essence(reason) not in covered]


def essence(reason: Message) -> Message:
    """Reduces a reason for review to a form in which two reasons can be compared.

    Details that may vary, such as an error's text, are dropped, and the rest are sorted by name.
    """
    values = {
        name: essence(value) if isinstance(value, Message) else value
        for name, value in sorted(reason.values.items())
        if name not in INCIDENTAL
    }
    return Message(reason.code, values)
