"""Reads a learner's decision to reject a null hypothesis or not, in any of its usual wordings."""

import re
from dataclasses import dataclass

from refcell.answers.choice import HEDGE, VERDICTS, YesNo
from refcell.answers.verdict import Malformed

_NULL = r"(?:the )?(?:h ?[0o]|null)(?: hypothesis)?"
_OTHER = r"(?:the )?(?:h ?[1a]|alternative)(?: hypothesis)?"
_OF_NULL = rf"(?: {_NULL}| it)?(?: in favou?r of {_OTHER})?"
_SUBJECT = (
    rf"(?:(?:{_NULL}|we|i|it|there|(?:the )?(?:test|result|difference|effect)) )?"
    r"(?:(?:is|was|do|does|did|can|could|should|would|must) )?"
)
_REJECT = rf"(?:be )?reject(?:s|ed)?{_OF_NULL}"
_SIGNIFICANT = r"(?:statistically |highly )?significant"
_EVIDENCE = rf"evidence(?: against {_NULL}| to {_REJECT})?"
# A whole clause must match one of these, so a word that changes its meaning is never ignored.
STATEMENTS = {
    True: re.compile(
        rf"(?:yes )?{_SUBJECT}(?:(?:both )?{_REJECT}|{_SIGNIFICANT}|accept {_OTHER}"
        rf"|(?:sufficient|enough|strong|significant) {_EVIDENCE})"
    ),
    False: re.compile(
        rf"{_SUBJECT}(?:(?:not|fail(?:s|ed|ure)? to|unable to|neither|none) {_REJECT}"
        rf"|(?:not |non ?|(?:statistically )?in){_SIGNIFICANT}"
        rf"|(?:retain|accept|keep)(?:ed)?(?: {_NULL})?"
        rf"|(?:no|insufficient|(?:no|not) (?:enough|sufficient|significant)) {_EVIDENCE})"
    ),
}
DECIDING_WORD = re.compile(r"reject|retain|accept|significant|^not\b")
# These phrases support the null hypothesis, so they make an answer of "reject" doubtful.
FOR_THE_NULL = re.compile(r"\bholds?\b|\b(?:no|not enough|insufficient) (?:differ|effect|evidence)")
LEVEL = re.compile(
    r"\bat (?:the |an? )?(?:(?:significance )?level (?:of )?)?(?:(?:alpha|α) ?=? ?)?[\d.]+ ?%?"
    r"(?: significance)?(?: level)?(?: of significance)?"
)
CLAUSE_END = re.compile(r"[,;:!()]|\.(?!\d)| - |\b(?:and|as|because|since|so|hence|therefore)\b")


@dataclass(frozen=True)
class Decision(YesNo):
    """Asks for a yes or no, where yes means that the null hypothesis is rejected."""

    def read_text(self, text: str) -> bool:
        text = re.sub(r"[{}$\\]", "", text.casefold()).replace("_", " ")
        text = re.sub(r"\bcan(?:not|['\u2019]?t)\b", "can not", text)
        text = re.sub(r"\b(do|does|is|would)n['\u2019]?t\b", r"\1 not", text)
        said = set()
        for clause in CLAUSE_END.split(LEVEL.sub(",", text)):
            words = " ".join(re.findall(r"[\w<>=]+", clause))
            found = [truth for truth, form in STATEMENTS.items() if form.fullmatch(words)]
            if words in VERDICTS or found:
                said.add(found[0] if found else VERDICTS[words])
            elif DECIDING_WORD.search(words):
                raise Malformed("choice.not-a-decision")
        if len(said) != 1 or HEDGE.search(text) or (True in said and FOR_THE_NULL.search(text)):
            raise Malformed("choice.not-a-decision")
        return said.pop()
