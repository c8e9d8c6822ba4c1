"""What every store does. One contract suite holds both implementations to it."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any, Protocol

from msgspec import Struct

from ..schemas import Article, DeadLetter


class Outcome(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"  # the same content, an older revision, or a deleted article
    REJECTED = "rejected"  # the store can never take this article


class WriteResult(Struct, frozen=True):
    outcome: Outcome
    cause: str = ""


class Record(Struct, frozen=True):
    """A small JSON document beside the articles, such as a feed's state."""

    id: str
    value: dict[str, Any]
    version: str  # opaque; for compare-and-set


class Store(Protocol):
    """Any method may raise StoreUnavailableError (wait) or StoreError (stop)."""

    def needs_write(self, articles: Sequence[Article]) -> list[bool]:
        """False where `write` would answer UNCHANGED, so that tagging can be skipped."""
        ...

    def write(self, articles: Sequence[Article]) -> list[WriteResult]:
        """One result per article, once all are durable. Safe to repeat."""
        ...

    def get(self, uids: Sequence[str]) -> list[Article | None]:
        """Read by identity; sees every confirmed write."""
        ...

    def count(self) -> int: ...

    def refresh(self) -> None:
        """Make every confirmed write visible to searches."""
        ...

    def add_dead_letters(self, letters: Sequence[DeadLetter]) -> None: ...

    def dead_letters(self) -> Iterator[DeadLetter]: ...

    def remove_dead_letters(self, ids: Sequence[str]) -> None: ...

    def get_records(self, kind: str, ids: Sequence[str]) -> list[Record | None]: ...

    def records(self, kind: str) -> Iterator[Record]: ...

    def put_records(self, kind: str, values: dict[str, dict[str, Any]]) -> None: ...

    def swap_record(self, kind: str, id: str, value: dict[str, Any], version: str | None) -> bool:
        """Write only if the record is still at `version` (None: only if there is none)."""
        ...

    def remove_records(self, kind: str, ids: Sequence[str]) -> None: ...

    def close(self) -> None: ...
