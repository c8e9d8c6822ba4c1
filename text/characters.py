"""Cuts text that is written without spaces, such as Chinese, into characters and sentences."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from .tokens import Tokens

MAX_SENTENCE_CHARACTERS = 256
FULL_STOPS = "。！？!?"
_BREAKS = "\r\n\U0001f000-\U0001faff\ufe0f"  # no name runs over a line's end or an emoji
_SENTENCE = re.compile(rf"[^{FULL_STOPS}{_BREAKS}]+[{FULL_STOPS}”’」』）)]*|[{FULL_STOPS}]+")
_PAUSES = frozenset(",;:、")


@lru_cache(maxsize=20_000)
def fold_character(character: str) -> str:
    """One character for one, in half width and lower case; none for what cannot be seen."""
    if unicodedata.category(character)[0] in "ZC":
        return ""
    plain = unicodedata.normalize("NFKC", character).lower()
    return plain if len(plain) == 1 else character


def fold_word(word: str) -> str:
    return "".join(map(fold_character, word))


def characters(texts: Sequence[str]) -> Tokens:
    """Each visible character, but for emoji, is a token."""
    forms: list[str] = []
    places: list[int] = []
    owners: list[int] = []
    bounds = [0]
    for number, text in enumerate(texts):
        for sentence in _SENTENCE.finditer(text):
            for at in range(*sentence.span()):
                if form := fold_character(text[at]):
                    forms.append(form)
                    places.append(at)
            bounds += _ends(forms, bounds[-1])
        owners += [number] * (len(forms) - len(owners))
    starts = np.array(places, np.intp)
    return Tokens.of_forms(forms, starts, starts + 1, np.array(bounds), np.array(owners, np.intp))


def _ends(forms: list[str], start: int) -> Iterator[int]:
    """Where the sentence from `start` ends. A long one is cut, at a comma if it has one."""
    while len(forms) - start > MAX_SENTENCE_CHARACTERS:
        last = start + MAX_SENTENCE_CHARACTERS
        late = range(last, last - MAX_SENTENCE_CHARACTERS // 2, -1)
        start = next((end for end in late if forms[end - 1] in _PAUSES), last)
        yield start
    if len(forms) > start:
        yield len(forms)
