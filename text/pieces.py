"""The pieces of a folded text: words, numbers, links and signs, before any are joined.

Nearly all of a text is Persian words and lone signs. Arrays find those, and tell them apart by a
hash, so that the regular expression and Python's strings are left with the few others.
"""

import re
from collections.abc import Sequence

import numpy as np

from .code_table import code_points
from .folding import ZWNJ, fold
from .normalising import Ints

PICTURES = "\u2190-\u21ff\u2300-\u27bf\u2900-\u2bff\U0001f000-\U0001faff"
LINK_PATTERN = (
    r"(?:https?://|ftp://|www\.)[^\s«»\"<>()،؛]*[^\s«»\"<>()،؛.,:!?]"
    r"|[a-z0-9._+-]{0,64}@[a-z0-9_]+(?:\.[a-z0-9-]+)*"
    r"|(?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,6}/[!-~]*[a-z0-9/]"
)
# Editing tools put spaces around punctuation, inside numbers too: "9. 5", "2 , 159", "10 : 30".
_INSIDE_NUMBER = (
    r"[.,/:]|(?:،| , )(?=[0-9]{3}(?![0-9]))"
    r"| ?[./] (?=[0-9]{1,3}(?![0-9]))| ?: (?=[0-5][0-9](?![0-9]))"
)
_OTHERS = (
    rf"{LINK_PATTERN}"
    rf"|[0-9]+(?:(?:{_INSIDE_NUMBER})[0-9]+)*"
    r"|[a-z]+(?:\.[a-z]{2,})*"
    rf"|[{PICTURES}]+|[^\W\d_a-zء-ۓ]+|\.+"
)
_PIECE = re.compile(f"[ء-ۓ]+|{_OTHERS}|[^ _]")
_OTHER_PIECE = re.compile(_OTHERS).match

_GAP, _LETTER, _SIGN, _OTHER = range(4)
_KINDS = np.full(0x700, _OTHER, np.int8)
_KINDS[code_points(" ")] = _GAP
_KINDS[ord("ء") : ord("ۓ") + 1] = _LETTER
_KINDS[code_points('\n،؛:«»()"!?#,/%')] = _SIGN

_PLACES = 256  # letters further into a piece share their factors with earlier ones
_FACTORS = np.random.default_rng(0).integers(2**64, size=_PLACES, dtype=np.uint64) | np.uint64(1)


def pieces_of(text: str) -> list[str]:
    """The folded pieces of a short text."""
    return _PIECE.findall(fold(text.replace(ZWNJ, " ")))


def find_pieces(text: str, codes: Ints) -> tuple[Ints, Ints]:
    """The start and end of each piece. `codes` are the text's code points."""
    kinds = _KINDS.take(codes, mode="clip")
    continues = np.zeros(len(codes) + 1, dtype=bool)
    continues[1:-1] = (kinds[1:] == _LETTER) & (kinds[:-1] == _LETTER)
    is_used = (kinds != _GAP) & (codes != ord("_"))
    spans, done = [], 0
    for at in np.flatnonzero(kinds == _OTHER).tolist():
        if at >= done and (match := _OTHER_PIECE(text, at)):
            done = match.end()
            spans += at, done
    firsts, ends = np.array(spans, np.intp).reshape(-1, 2).T
    inside = ranges(firsts + 1, ends)
    is_used[firsts] = is_used[inside] = continues[inside] = True
    continues[ends] = False
    return np.flatnonzero(is_used & ~continues[:-1]), np.flatnonzero(is_used & ~continues[1:]) + 1


def ranges(starts: Ints, ends: Ints) -> Ints:
    """The numbers from each start up to its end, in one row."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)


def hashes(codes: Ints, starts: Ints, ends: Ints) -> np.ndarray:
    """64 bits for each piece. The pieces are in order, and none is empty."""
    if not len(starts):
        return np.zeros(0, np.uint64)
    gaps = np.diff(starts, prepend=0, append=len(codes))
    # One byte wraps round by itself at `_PLACES`.
    places = np.arange(len(codes)).astype(np.uint8)
    places -= np.repeat(np.append(0, starts).astype(np.uint8), gaps)
    sums = np.zeros(len(codes) + 1, np.uint64)
    np.cumsum(_FACTORS.take(places) * codes.astype(np.uint64), out=sums[1:])
    return sums.take(ends) - sums.take(starts)


def hashes_of(words: Sequence[str]) -> np.ndarray:
    bounds = np.cumsum([0, *map(len, words)])
    return hashes(code_points("".join(words)), bounds[:-1], bounds[1:])


class HashSet:
    """Says of many hashes at once which are members."""

    def __init__(self, members: np.ndarray, filter_bits: int = 18) -> None:
        """The hashes are unsigned, of one width, in arrays of any shape."""
        self._members = np.sort(members, axis=None)
        self._shift = members.dtype.type(8 * members.itemsize - filter_bits)
        self._signed = np.dtype(f"i{members.itemsize}")
        # Rules out nearly all others at once, so that few have to be searched for.
        self._filter = np.zeros(2**filter_bits, dtype=bool)
        self._filter[self._buckets(members)] = True

    def __call__(self, asked: np.ndarray) -> np.ndarray:
        found = self._filter.take(self._buckets(asked))
        likely = asked[found]
        found[found] = self._members.take(self._members.searchsorted(likely), mode="clip") == likely
        return found

    def _buckets(self, values: np.ndarray) -> Ints:
        return (values >> self._shift).view(self._signed)
