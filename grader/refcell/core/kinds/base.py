"""What every kind of answer provides."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """A kind of answer. Its fields are public: they go into the students' copy."""

    def instruction(self) -> str:
        """The sentence added to the prompt, which says what to hand in and how precisely."""
        return ""

    def blank(self) -> str:
        """The right-hand side of the empty answer cell."""
        return "..."
