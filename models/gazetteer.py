"""Lists of names, all in one trie of tokens."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, repeat
from pathlib import Path

import numpy as np

from ..schemas.errors import SettingsError
from ..text.normalising import Ints
from ..text.tokens import Tokeniser, Tokens
from ..text.wordlists import read_entries
from .labels import Span

PARTIAL_TYPES = ("PER", "LOC", "ORG")  # one bit each in a partial match
PARTIAL_VALUES = 2 ** len(PARTIAL_TYPES)
_HEADING = re.compile(r"\[\s*([A-Za-z]\w*)\s*\][\s,;]*")
_TYPE = re.compile(r"[A-Za-z][A-Za-z_]{1,15}")
_SEPARATOR = re.compile(r"\s*[\t,;|،]\s*")
_COLUMN_NAMES = frozenset(("type", "label", "tag", "نوع"))


class Gazetteer:
    """`entries` maps a name, as folded tokens with spaces between them, to its type."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        self.entries = entries
        self._types = dict(entries)
        self._prefixes: set[str] = set()
        self._parts: dict[str, int] = {}
        bits = {type: 1 << place for place, type in enumerate(PARTIAL_TYPES)}
        for name, type in entries.items():
            prefix, bit = "", bits.get(type, 0)
            for word in name.split(" "):
                self._parts[word] = self._parts.get(word, 0) | bit
                self._prefixes.add(prefix)
                prefix = f"{prefix} {word}" if prefix else word
        self._firsts = frozenset(name.partition(" ")[0] for name in entries)

    def match(self, tokens: Tokens) -> list[Span]:
        """The longest name at each place, from left to right."""
        starts = np.flatnonzero(tokens.among(self._firsts))
        limits = tokens.bounds[tokens.bounds.searchsorted(starts, side="right")]
        forms, types, prefixes = tokens.forms(), self._types, self._prefixes
        spans, done = [], 0
        for start, limit in zip(starts.tolist(), limits.tolist(), strict=True):
            if start < done:
                continue
            name, end = forms[start], start + 1
            found, found_end = types.get(name), end
            while end < limit and name in prefixes:
                name = f"{name} {forms[end]}"
                end += 1
                if name in types:
                    found, found_end = types[name], end
            if found:
                spans.append(Span(start, found_end, found))
                done = found_end
        return spans

    def partial(self, tokens: Tokens) -> Ints:
        """For each token, the types of the names that it is a word of."""
        bits = map(self._parts.get, tokens.words, repeat(0))
        return np.fromiter(bits, np.intp, len(tokens.words)).take(tokens.ids)


def fold_entries(names: Iterable[tuple[str, str]], tokeniser: Tokeniser) -> dict[str, str]:
    """Names as people write them, as a gazetteer's entries. Any one space may be left out."""
    pairs = list(names)
    tokens = tokeniser([name for name, _ in pairs])
    forms = tokens.forms()
    edges = tokens.texts.searchsorted(np.arange(len(pairs) + 1)).tolist()
    exact, glued = {}, {}
    for (_, type), (start, end) in zip(pairs, pairwise(edges), strict=True):
        words = forms[start:end]
        if words:
            exact[" ".join(words)] = type
        for at in range(1, len(words)):
            glued[" ".join(words[:at]) + " ".join(words[at:])] = type
    return glued | exact


def read_gazetteer(path: Path, known_types: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Names and types: names under a `[TYPE]` heading, or two columns in either order."""
    rows = [
        (number, line, cells)
        for number, line in read_entries(path)
        if (cells := [cell for part in _SEPARATOR.split(line) if (cell := part.strip('" '))])
    ]
    # A spreadsheet's header, and any title above it, are no entries.
    headers = [at for at, row in enumerate(rows[:5]) if _COLUMN_NAMES & set(map(str.lower, row[2]))]
    heading = None
    for number, line, cells in rows[headers[0] + 1 if headers else 0 :]:
        if match := _HEADING.fullmatch(line):
            heading = match[1].upper()
        elif heading:
            yield line.strip('\t,;" '), heading
        elif typed := [at for at in (-1, 0) if len(cells) > 1 and _TYPE.fullmatch(cells[at])]:
            typed.sort(
                key=lambda at: (cells[at].upper() not in known_types, not cells[at].isupper())
            )
            type = cells.pop(typed[0])
            yield "، ".join(cells), type.upper()
        else:
            raise SettingsError(
                f"{path} line {number}: {line!r} has no type; put it under a heading such as"
                " [ORG], or give the type in a second column"
            )
