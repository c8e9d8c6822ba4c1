"""A run's counts. They reach the launcher through the store, as not every runner has metrics."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import batched, takewhile
from typing import Any

from ..schemas import DeadLetter
from ..stores import Record, Store
from .job import Job, Step
from .work import State, Work

_KIND = "tally"
_NAMED = ("PER", "LOC", "ORG")
_EXAMPLES = 10
_NAMES_SENT = 100
_NAMES_HELD = 10_000
_SAVE_EVERY = 1.0  # seconds
_ABANDONED_AFTER = 7 * 86_400


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)  # by State
    failures: list[str] = field(default_factory=list)  # the first few
    problems: list[str] = field(default_factory=list)
    articles: Counter[str] = field(default_factory=Counter)  # by entity key, of those written
    names: dict[str, tuple[str, str]] = field(default_factory=dict)  # key to type and name
    untagged: Counter[str] = field(default_factory=Counter)  # by language, of those written
    unread_dates: int = 0
    unread_date: tuple[str, str] | None = None  # the first one's place and text
    progress: int = 0
    parts_done: int = 0

    @property
    def read(self) -> int:
        return self.counts.total()

    def add(self, work: Work) -> None:
        self.counts.update(entry.state.value for entry in work.entries)
        for entry in work.having(State.FAILED)[: _EXAMPLES - len(self.failures)]:
            assert isinstance(entry.item, DeadLetter)
            self.failures.append(f"{entry.place}: {entry.item.cause}")
        for entry in work.having(State.CREATED, State.UPDATED):
            named = {e.key: (e.type, e.name) for e in entry.article.entities if e.type in _NAMED}
            self.articles.update(named.keys())
            self.names.update(named)
            if not entry.article.is_tagged:
                self.untagged[entry.article.language or ""] += 1
            if entry.article.published_raw and not entry.article.published:
                self.unread_dates += 1
                self.unread_date = self.unread_date or (
                    entry.place,
                    entry.article.published_raw[:100],
                )
        if len(self.names) > 2 * _NAMES_HELD:  # rare names go, so that memory stays flat
            self.articles = Counter(dict(self.articles.most_common(_NAMES_HELD)))
            self.names = {key: self.names[key] for key in self.articles}
        self.problems += work.problems
        self.progress = work.progress
        self.parts_done += work.last

    def merge(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.failures = (self.failures + other.failures)[:_EXAMPLES]
        self.problems = list(dict.fromkeys(self.problems + other.problems))
        self.articles.update(other.articles)
        self.names |= other.names
        self.untagged.update(other.untagged)
        self.unread_dates += other.unread_dates
        self.unread_date = self.unread_date or other.unread_date
        self.progress += other.progress
        self.parts_done += other.parts_done

    def top(self, size: int) -> list[tuple[str, str, int]]:
        """The type, name and number of articles of the names that most articles mention."""
        return [(*self.names[key], count) for key, count in self.articles.most_common(size)]

    def to_record(self) -> dict[str, Any]:
        articles = dict(self.articles.most_common(_NAMES_SENT))
        names = {key: self.names[key] for key in articles}
        own = {"counts": dict(self.counts), "articles": articles, "untagged": dict(self.untagged)}
        return vars(self) | own | {"names": names, "saved": time.time()}

    @classmethod
    def from_record(cls, value: dict[str, Any]) -> "Tally":
        tally = cls(**{name: value[name] for name in vars(cls())})
        tally.counts, tally.articles = Counter(tally.counts), Counter(tally.articles)
        tally.untagged = Counter(tally.untagged)
        return tally


class Count(Step):
    """Keeps one record for each part, so that a part which the runner repeats counts once."""

    def start_bundle(self) -> None:
        self._tallies: dict[int, Tally] = {}
        self._saved = time.monotonic()

    def process(self, work: Work) -> None:
        tally = self._tallies.setdefault(work.part, Tally())
        tally.add(work)
        if work.last or time.monotonic() - self._saved > _SAVE_EVERY:
            record = {f"{self.job.id}/{work.part:09}": tally.to_record()}
            self.job.patiently(self.store().put_records, _KIND, record)
            self._saved = time.monotonic()
        if work.last:
            del self._tallies[work.part]


def total(store: Store, job: Job) -> Tally:
    tally = Tally()
    for record in takewhile(lambda r: r.id.startswith(job.id), store.records(_KIND, job.id)):
        tally.merge(Tally.from_record(record.value))
    return tally


def forget(store: Store, job: Job) -> None:
    """Remove this job's records, and those that killed runs left long ago."""
    for ids in batched(list(_spent(store.records(_KIND), job)), 1_000):
        store.remove_records(_KIND, ids)


def _spent(records: Iterable[Record], job: Job) -> Iterator[str]:
    long_ago = time.time() - _ABANDONED_AFTER
    return (r.id for r in records if r.id.startswith(job.id) or r.value.get("saved", 0) < long_ago)
