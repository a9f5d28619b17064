"""Tells whether two reasons for review are the same reason."""

from collections.abc import Iterable

from refcell.wording.message import Message

# These values may change while the reason stays the same, as the text of an error does.
INCIDENTAL = {"problem", "limit", "detail", "typed", "now", "out_of", "marks"}


def unaccepted(reasons: Iterable[Message], accepted: Iterable[Message]) -> list[Message]:
    """Returns the reasons that are not among those accepted."""
    covered = list(map(essence, accepted))
    return [reason for reason in reasons if essence(reason) not in covered]


def essence(reason: Message) -> Message:
    """Returns the reason without its incidental values, and with the others in order of name."""
    values = {
        name: essence(value) if isinstance(value, Message) else value
        for name, value in sorted(reason.values.items())
        if name not in INCIDENTAL
    }
    return Message(reason.code, values)
