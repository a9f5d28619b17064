"""Orders and groups answers so that a marker sees similar ones together. It never marks one."""

import re
import zlib
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

FEWEST_WORDS = 12  # shorter answers are often the same by chance
NEARLY_THE_SAME = 0.85  # the share of their words that two answers have in the same order
MOST_LINES, MOST_CHARACTERS = 14, 900  # of other words, on one screen of empty answers
_COLUMNS = 1024
_MOST_AT_ONCE = 2500  # every pair among these is compared


def words_of(text: str) -> list[str]:
    """Splits a text into words. Every number becomes "#", since each student has their own."""
    return re.findall(r"[^\W\d_]+|#", re.sub(r"\d[\d.,]*", " # ", text.casefold()))


def arrange(texts: Sequence[str]) -> tuple[list[int], dict[int, int]]:
    """Orders the texts so that similar ones are adjacent, starting from the most typical.

    Returns the indexes in that order, and a dict from a text's index to that of the text most like
    it. A text that resembles no other is not in the dict.
    """
    order, nearest = [], {}
    for start in range(0, len(texts), _MOST_AT_ONCE):
        vectors = _vectors(texts[start : start + _MOST_AT_ONCE])
        likeness = vectors @ vectors.T
        np.fill_diagonal(likeness, 0)
        for at in np.flatnonzero(likeness.max(axis=1) > 0.6):
            nearest[start + int(at)] = start + int(likeness[at].argmax())
        current, taken = int(likeness.sum(axis=1).argmax()), np.zeros(len(vectors), np.float32)
        for _ in vectors:
            order.append(start + current)
            taken[current] = np.inf
            current = int((likeness[current] - taken).argmax())
    return order, nearest


def _vectors(texts: Sequence[str]) -> np.ndarray:
    """Returns a unit vector of each text's words, in which rarer words have more weight."""
    vectors = np.zeros((len(texts), _COLUMNS), np.float32)
    for row, text in enumerate(texts):
        vectors[row, [zlib.crc32(word.encode()) % _COLUMNS for word in set(words_of(text))]] = 1
    vectors *= np.log((len(texts) + 2) / (vectors.sum(axis=0) + 1))
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def are_nearly_identical(one: str, other: str) -> bool:
    words = words_of(one), words_of(other)
    long_enough = min(map(len, words)) >= FEWEST_WORDS
    return long_enough and SequenceMatcher(None, *words, autojunk=False).ratio() >= NEARLY_THE_SAME


def screenfuls(loose_words: dict[str, str]) -> Iterator[list[str]]:
    """Splits the students who left an answer empty into groups that each fit on one screen.

    `loose_words` holds the text that each wrote elsewhere in their notebook. Their answer may be in
    it, so the marker has to be able to read every line.
    """
    group: list[str] = []
    lines: set[str] = set()
    for student in sorted(loose_words, key=lambda each: len(loose_words[each])):
        own = set(loose_words[student].splitlines())
        together = lines | own
        is_full = len(together) > MOST_LINES or sum(map(len, together)) > MOST_CHARACTERS
        if group and is_full and together != lines:
            yield group
            group, together = [], own
        group, lines = [*group, student], together
    if group:
        yield group
