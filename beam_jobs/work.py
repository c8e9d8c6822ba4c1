"""The one kind of element in our pipelines: a batch, in which failures travel as values."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from apache_beam.coders.coders import Coder
from apache_beam.coders.typecoders import registry

from ..models.stages import Batch
from ..schemas import Article, DeadLetter
from ..sources.records import dead_letter
from ..stores import StoredArticle

# Enough tokens for the tagger's best speed; few enough that a killed run loses a second's work.
BATCH_CHARS = 250_000
BATCH_ARTICLES = 1_000


class State(StrEnum):
    TO_TAG = "to tag"
    TAGGED = "tagged"
    RENAMED = "renamed"  # its spans stand; its keys and values were made anew
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    SPARED = "spared"  # a newer model annotated it, or one for a language that we lack
    OVERTAKEN = "overtaken"  # edited or deleted while it was being reprocessed
    FAILED = "failed"


@dataclass(slots=True)
class Entry:
    item: Article | DeadLetter
    origin: str
    position: int | None = None
    stored: StoredArticle | None = None  # when reprocessing: what the store held
    state: State = State.TO_TAG

    def __post_init__(self) -> None:
        if isinstance(self.item, DeadLetter):
            self.state = State.FAILED

    @property
    def article(self) -> Article:
        assert isinstance(self.item, Article)
        return self.item

    @property
    def place(self) -> str:
        return self.origin if self.position is None else f"{self.origin}:{self.position}"

    @property
    def chars(self) -> int:
        item = self.item
        if isinstance(item, DeadLetter):
            return len(item.raw)
        extra = len(str(item.extra)) if item.extra else 0
        return len(item.title) + len(item.summary) + len(item.body) + extra

    def fail(self, stage: str, cause: object) -> None:
        self.item = dead_letter(
            self.article, origin=self.origin, position=self.position, stage=stage, cause=cause
        )
        self.state = State.FAILED


@dataclass(slots=True)
class Work:
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # whole sources that could not be read
    staged: Batch | None = None  # the entries to tag, between two stages of the tagger
    part: int = 0
    progress: int = 0  # of its part, up to and with this batch
    last: bool = False  # of its part

    def having(self, *states: State) -> list[Entry]:
        return [entry for entry in self.entries if entry.state in states]


def in_batches(entries: Iterable[Entry | str], part: int = 0) -> Iterator[Work]:
    """A string is a problem. There is always a last batch, even if it is empty."""
    work, chars = Work(part=part), 0
    for entry in entries:
        if isinstance(entry, str):
            work.problems.append(entry)
            continue
        size = entry.chars
        if work.entries and (chars + size > BATCH_CHARS or len(work.entries) == BATCH_ARTICLES):
            yield work
            work, chars = Work(part=part), 0
        work.entries.append(entry)
        chars += size
    work.last = True
    yield work


class _WorkCoder(Coder):
    """Beam weighs elements between steps by encoding them, which is slow for a batch."""

    def encode(self, value: Work) -> bytes:
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)

    def decode(self, encoded: bytes) -> Work:
        return pickle.loads(encoded)

    def estimate_size(self, value: Work) -> int:
        return 2 * sum(entry.chars for entry in value.entries)


registry.register_coder(Work, _WorkCoder)
