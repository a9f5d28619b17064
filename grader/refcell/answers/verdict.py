"""Defines the checker's verdict on one answer. Nothing here imports a scientific library."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from refcell.wording.message import Message, entry, listed, message

OWN_SECTION = "own"  # as a diagnosis's `reread`: whichever section the exercise names


class Status(StrEnum):
    UNATTEMPTED = "unattempted"
    MALFORMED = "malformed"
    WRONG = "wrong"
    PARTLY_RIGHT = "partly-right"
    RIGHT = "right"
    FAULT = "fault"  # the checker failed: a person decides, and it never becomes a zero


@dataclass(frozen=True)
class Diagnosis:
    """Holds one remark on a learner's answer, such as that its sign is wrong, with the mistake
    behind it and the section to reread. The message never gives the right answer away.
    """

    message: Message
    mistake: str | None = None  # the id of the cause, when one is known
    about: tuple[str, ...] = ()  # the values that it concerns, in an answer made of several
    reread: str = ""  # the `chapter#Heading` that teaches the point, or OWN_SECTION

    @property
    def is_praise(self) -> bool:
        return self.message.code == "values.right"

    def section(self, own: str) -> str:
        return own if self.reread == OWN_SECTION else self.reread

    def __str__(self) -> str:
        names = listed([f"`{name}`" for name in self.about])
        return f"{names}: {self.message}" if names else str(self.message)


def diagnosis(code: str, /, **values: Any) -> Diagnosis:
    """Builds a Diagnosis from the id of its message, such as "number.wrong-sign".

    The id of its mistake and the chapter section to reread are looked up in wording/.
    """
    wording = entry(code)
    return Diagnosis(Message(code, values), wording.get("mistake"), (), wording.get("reread", ""))


def as_written(text: str, mistake: str | None = None) -> Diagnosis:
    """Builds a diagnosis from a ready-made sentence, such as an exercise author's."""
    return replace(diagnosis("answer.as-written", text=text), mistake=mistake)


@dataclass(frozen=True)
class Verdict:
    status: Status
    diagnoses: tuple[Diagnosis, ...] = ()
    credit: float = 0.0  # the share of the points earned, from 0 to 1
    follows: str | None = None  # the earlier exercise whose answer this one was judged on
    pattern: str | None = None  # groups undiagnosed answers in the class report, whatever the draw
    doubt: Message | None = None  # why the checker is not sure, so that a person should look

    @property
    def message(self) -> str:
        """Gives all the diagnoses as one piece of plain text with `code` spans."""
        about: dict[Message, tuple[str, ...]] = {}
        for each in self.diagnoses:  # what is said of several values is said once
            about[each.message] = about.get(each.message, ()) + each.about
        sentences: list[str] = []
        named: tuple[str, ...] = ()
        for said, names in about.items():
            sentences.append(str(Diagnosis(said, about=() if names == named else names)))
            named = names
        return " ".join(sentences)

    @property
    def mistakes(self) -> list[str]:
        """Lists the ids of all the mistakes that were identified."""
        return list(dict.fromkeys(each.mistake for each in self.diagnoses if each.mistake))

    def sections(self, own: str) -> list[str]:
        """Lists the chapter sections that the learner should reread, as `chapter#Heading`.

        `own` is the section that teaches this exercise, which a diagnosis may refer to.
        """
        return list(filter(None, dict.fromkeys(each.section(own) for each in self.diagnoses)))

    @property
    def mistake(self) -> str | None:
        """Gives the id of the first mistake that was identified, or None."""
        return next(iter(self.mistakes), None)


UNATTEMPTED = Verdict(Status.UNATTEMPTED, (diagnosis("answer.unattempted"),))


def wrong(code: str, /, pattern: str | None = None, **values: Any) -> Verdict:
    """Builds the verdict on a wrong answer, with the one diagnosis that `code` names.

    `pattern` describes the error in a few words, such as "2 too many". The class report groups
    answers by it when no known mistake explains them.
    """
    return Verdict(Status.WRONG, (diagnosis(code, **values),), pattern=pattern)


def partly(credit: float, verdict: Verdict) -> Verdict:
    """Returns the verdict with `credit` as its share of the points, and a status to match."""
    return replace(verdict, status=Status.PARTLY_RIGHT if credit else Status.WRONG, credit=credit)


def after(first: Diagnosis, verdict: Verdict) -> Verdict:
    """Returns the verdict with the diagnosis `first` put in front of its others."""
    return replace(verdict, diagnoses=(first, *verdict.diagnoses))


class Malformed(Exception):
    """Raised when an answer is in a form that cannot be judged.

    `code` is the id of the message that tells the learner why, such as "table.empty".
    """

    def __init__(self, code: str, /, **values: Any) -> None:
        doubt = message("answer.unreadable") if entry(code).get("unsure") else None
        self.verdict = Verdict(Status.MALFORMED, (diagnosis(code, **values),), doubt=doubt)

    def __str__(self) -> str:
        return self.verdict.message
