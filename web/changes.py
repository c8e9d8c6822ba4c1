"""What a publisher changed between two texts of an article."""

import re
from datetime import datetime
from difflib import SequenceMatcher
from typing import Literal

from msgspec import Struct

from ..schemas.article import TEXT_FIELDS
from ..stores import StoredArticle

_WORDS = re.compile(r"\S+\s*|\s+")
_MOST_COMPARISONS = 4_000_000  # difflib is quadratic; past this, the passage counts as rewritten


class Piece(Struct):
    kind: Literal["same", "removed", "added"]
    text: str


class Change(Struct):
    time: datetime
    fields: dict[str, list[Piece]]  # only those that changed


def changes_of(stored: StoredArticle) -> list[Change]:
    """Latest first."""
    later = (*stored.revisions[1:], stored.article)
    changes = []
    for old, new in zip(stored.revisions, later, strict=False):
        texts = {field: (getattr(old, field), getattr(new, field)) for field in TEXT_FIELDS}
        fields = {field: compare(a, b) for field, (a, b) in texts.items() if a != b}
        changes.append(Change(old.replaced, fields))
    return changes[::-1]


def _shared(old: list[str], new: list[str]) -> int:
    shorter = min(len(old), len(new))
    return next((place for place in range(shorter) if old[place] != new[place]), shorter)


def compare(before: str, after: str) -> list[Piece]:
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    a, b = old[head : len(old) - tail], new[head : len(new) - tail]
    steps = [("replace", 0, len(a), 0, len(b))]
    if len(a) * len(b) <= _MOST_COMPARISONS:
        steps = SequenceMatcher(None, a, b).get_opcodes()
    pieces = [Piece("same", "".join(old[:head]))]
    for step, i, j, k, m in steps:
        if step == "equal":
            pieces.append(Piece("same", "".join(a[i:j])))
        else:
            pieces += [Piece("removed", "".join(a[i:j])), Piece("added", "".join(b[k:m]))]
    pieces.append(Piece("same", "".join(old[len(old) - tail :])))
    return [piece for piece in pieces if piece.text]
