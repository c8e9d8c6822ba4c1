"""One mention of a person, place, organisation, date, time, amount or percentage."""

from typing import Any

from msgspec import Struct

ENTITY_TYPES = ("PER", "LOC", "ORG", "DAT", "TIM", "MON", "PCT")


# Untracked, or the collector would walk over every entity that a caller keeps, again and again.
class Entity(Struct, frozen=True, gc=False):
    """`start` and `end` count code points, so that `article[field][start:end] == text`."""

    type: str
    text: str
    field: str
    start: int
    end: int
    confidence: float
    name: str = ""  # how to show it
    key: str = ""  # the same for all spellings of one thing
    value: dict[str, Any] | None = None
