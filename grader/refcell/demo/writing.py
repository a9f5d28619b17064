"""Writes simulated students' prose answers, from the model answer for each student's data."""

import re
import tomllib
from functools import cache
from pathlib import Path
from random import Random

LABEL = "*Simulated answer.*"
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e-\d+)?")
_SHORT = ("I did not have time for this one.", "Not sure.", "Yes, I think so.")
_ASIDES = (
    "I checked this against the summary of my model.",
    "More data would help to be sure.",
    "The plot above seems to show the same thing.",
    "I was not certain how much detail to give here.",
    "This assumes that the model is a reasonable one.",
    "The p-value is small, so the result is important.",
    "A large $R^2$ means that the model can be trusted.",
)


def perfect_text(model_answer: str) -> str:
    return f"{LABEL} {model_answer}"


def simulated_text(part: str, model_answer: str, random: Random, ability: float) -> str:
    """Writes a simulated prose answer, which tends to be more correct if `ability` is high."""
    if random.random() < 0.15:
        return f"{LABEL} {random.choice(_SHORT)}"
    sentences = []
    for point in _points(part, model_answer):
        is_made = random.gauss(ability, 1.5) > -0.7
        if ways := point["right" if is_made else "wrong"]:
            sentences.append(random.choice(ways))
    sentences += random.sample(_ASIDES, random.choice([0, 0, 1] if sentences else [1, 1, 2]))
    text = " ".join(filter(None, sentences))
    if random.random() < 0.15:  # a figure from the wrong rows
        text = re.sub(r"\d+\.\d+", lambda it: f"{float(it[0]) + 0.3:.1f}", text, count=1)
    return f"{LABEL} {text}"


def _points(part: str, model_answer: str) -> list[dict[str, list[str]]]:
    """Returns "right" and "wrong" sentences that a student might write for each claim in an answer.

    They come from writing.toml. For a part that is not listed there, each sentence of the model
    answer is one claim, with no wrong versions.
    """
    figures, written = _NUMBER.findall(model_answer), _written().get(part)
    if not written or written["figures"] != len(figures):
        return [{"right": [each], "wrong": []} for each in re.split(r"(?<=\.) +", model_answer)]
    return [
        {side: [way.format(*figures) for way in ways] for side, ways in point.items()}
        for point in written["points"]
    ]


@cache
def _written() -> dict[str, dict]:
    return tomllib.loads(Path(__file__).with_name("writing.toml").read_text(encoding="utf-8"))
