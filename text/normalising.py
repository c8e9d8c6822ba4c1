"""Folds many texts at once, and remembers where each letter came from."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .code_table import SEVERAL, CodeTable, code_points
from .folding import ZWNJ, fold

type Ints = np.ndarray

BREAK = "\n"
_TATWEEL = ord("\N{ARABIC TATWEEL}")
# A ZWNJ becomes a space, so the two can never give different results. Word processors leave
# the not sign in its place.
_OVERRIDES = {
    **dict.fromkeys(ZWNJ + "\N{NOT SIGN}", " "),
    **dict.fromkeys("\n\v\f\x85\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}", BREAK),
    "\N{ARABIC QUESTION MARK}": "?",
    "\N{ARABIC FULL STOP}": ".",
    **dict.fromkeys("\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}\N{HYPHEN}", "-"),
    **dict.fromkeys("\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}", '"'),
}
_WRAP_WIDTHS = range(60, 101)


@dataclass(frozen=True, slots=True)
class Normalised:
    """`text` is all texts, folded, each followed by a line break."""

    text: str
    origins: Ints  # for each letter of `text`, its offset in the joined originals
    text_starts: Ints  # where each original starts in the joined originals


def normalise(texts: Sequence[str]) -> Normalised:
    joined = "".join([_unwrap(text) + BREAK for text in texts])
    codes = code_points(joined)
    folded = _FOLDED(codes)
    _keep_dashes(codes, folded)
    ligatures = np.flatnonzero(folded == SEVERAL)
    if len(ligatures):
        letters = [fold(joined[at]) for at in ligatures.tolist()]
        counts = (folded > 0).astype(np.intp)
        counts[ligatures] = [len(part) for part in letters]
        origins = np.repeat(np.arange(len(codes)), counts)
        folded = folded[origins]
        folded[folded == SEVERAL] = [ord(letter) for letter in "".join(letters)]
    else:
        origins = np.flatnonzero(folded > 0)
        folded = folded.take(origins)
    text_starts = np.cumsum([0, *(len(text) + 1 for text in texts)])[:-1]
    return Normalised(folded.tobytes().decode("utf-32-le"), origins, text_starts)


def extend_over_marks(text: str, end: int) -> int:
    """A word's last diacritic belongs to it, though folding dropped it."""
    while end < len(text) and unicodedata.combining(text[end]):
        end += 1
    return end


def _fold_letter(letter: str) -> str:
    plain = _OVERRIDES.get(letter) or fold(letter)
    if plain == letter != BREAK and unicodedata.category(letter) in ("Cc", "Cs"):
        return " "
    return plain


_FOLDED = CodeTable(_fold_letter)


def _keep_dashes(codes: Ints, folded: Ints) -> None:
    """A tatweel that follows a space or a digit stretches nothing: it is typed for a dash."""
    tatweels = np.flatnonzero(codes == _TATWEEL)
    before = folded[tatweels - 1]
    is_dash = (before == ord(" ")) | ((before >= ord("0")) & (before <= ord("9")))
    folded[tatweels[is_dash]] = ord("-")


def _unwrap(text: str) -> str:
    """Turn into spaces the line breaks that only wrap a paragraph to a fixed width."""
    if text.count("\n") < 2:
        return text
    lines = text.split("\n")
    width = max(map(len, lines))
    if width not in _WRAP_WIDTHS:
        return text
    wraps = [
        after[:1].isalnum() and len(line) + len(after.partition(" ")[0]) > width - 8
        for line, after in pairwise(lines)
    ]
    if sum(wraps) < 2:
        return text
    ends = [" " if wrap else "\n" for wrap in wraps]
    return "".join([line + end for line, end in zip(lines, [*ends, ""], strict=True)])
