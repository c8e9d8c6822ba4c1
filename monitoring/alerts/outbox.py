"""Each receiver's alerts that are still to be sent, when each is due, and who is sending them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, time, timedelta
from itertools import batched
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from msgspec import Struct, convert, to_builtins

from ...stores import Record
from ...stores.protocol import RecordStore
from ..leases import Lease
from ..records import from_record, to_record, with_prefix
from .history import Alert, alert_record_id
from .settings import Receiver

OUTBOX, LEASES = "outbox", "outbox-lease"  # kinds of records
_FIRST_RETRY, _LONGEST_RETRY = 4.0, 600.0
_DIGEST_ALERTS = 500  # in one mail


class Failure(Struct, frozen=True):
    """Why a message was not delivered. Unless it was `refused`, the whole receiver is at fault."""

    cause: str
    refused: bool = False
    reached: tuple[str, ...] = ()  # the addresses that did take it
    retry_after: float = 0.0  # seconds, as the receiver asks
    gone: bool = False  # it says that it no longer exists


class Attempts(Struct, frozen=True):
    count: int = 0
    next: datetime | None = None
    refusal: str | None = None
    reached: tuple[str, ...] = ()

    def after(self, failure: Failure, now: datetime) -> "Attempts":
        wait = min(_FIRST_RETRY * 2 ** min(self.count, 20), _LONGEST_RETRY)
        return Attempts(
            self.count + 1,
            now + timedelta(seconds=wait if failure.refused else 0),
            failure.cause if failure.refused else None,
            (*self.reached, *failure.reached),
        )


class Waiting(NamedTuple):
    id: str  # RECEIVER/STORY/WATCHLIST
    version: str
    alert: Alert
    attempts: Attempts

    @classmethod
    def of(cls, record: Record) -> "Waiting":
        attempts = convert(record.value.get("attempts", {}), Attempts)
        return cls(record.id, record.version, from_record(record, Alert), attempts)

    @property
    def alert_record(self) -> str:
        return alert_record_id(self.id.rpartition("/")[2], self.alert.story)

    @property
    def value(self) -> dict[str, Any]:
        return to_record(self.alert) | {"attempts": to_builtins(self.attempts)}


class Outbox:
    def __init__(self, store: RecordStore, receiver: str, lease: float = 0.0) -> None:
        """`receiver` is its key."""
        self._store, self._key = store, receiver
        self._length = timedelta(seconds=lease)
        self._lease = Lease(store, LEASES, receiver)
        self._held_until: datetime | None = None

    def waiting(self) -> Iterator[Waiting]:
        """The stories of the earliest day first."""
        return map(Waiting.of, with_prefix(self._store, OUTBOX, f"{self._key}/"))

    def holds(self, entries: Sequence[Waiting]) -> bool:
        """Whether they are still as they were listed."""
        records = self._store.get_records(OUTBOX, [entry.id for entry in entries])
        return all(r and r.version == e.version for r, e in zip(records, entries, strict=True))

    def sent(self, entries: Sequence[Waiting]) -> None:
        self._store.remove_records(OUTBOX, [entry.id for entry in entries])

    def failed(self, entries: Sequence[Waiting], failure: Failure, now: datetime) -> None:
        for entry in entries:
            self.change(entry._replace(attempts=entry.attempts.after(failure, now)))

    def change(self, entry: Waiting) -> None:
        """By compare-and-set, so that one that was sent or deleted meanwhile stays away."""
        self._store.swap_record(OUTBOX, entry.id, entry.value, entry.version)

    def move_to(self, receiver: str) -> None:
        for entries in batched(self.waiting(), _DIGEST_ALERTS):
            moved = {receiver + entry.id.removeprefix(self._key): entry.value for entry in entries}
            self._store.add_records(OUTBOX, moved)
            self.sent(entries)

    def claim(self) -> bool:
        """Whether this worker may send, for half a lease at least."""
        now = datetime.now(UTC)
        if self._held_until and self._held_until - now > self._length / 2:
            return True
        self._held_until = now + self._length if self._lease.hold(self._length) else None
        return self._held_until is not None

    def release(self) -> None:
        if self._held_until:
            self._held_until = None
            self._lease.hold(timedelta())


def waiting_by_receiver(store: RecordStore) -> dict[str, list[Waiting]]:
    """By the receivers' keys."""
    found = defaultdict(list)
    for record in store.records(OUTBOX):
        found[record.id.partition("/")[0]].append(Waiting.of(record))
    return dict(found)


def due_messages(
    waiting: Iterable[Waiting], receiver: Receiver, zone: ZoneInfo, now: datetime
) -> list[Sequence[Waiting]]:
    """Each is one alert, or a digest. New ones go first, and then the failed ones in turn, so
    that no number of refused alerts can hold up another."""
    due = [entry for entry in waiting if (entry.attempts.next or now) <= now]
    due.sort(key=lambda entry: (entry.attempts.count > 0, entry.attempts.next or now))
    if (at := receiver.digest_time) is None:
        return [[entry] for entry in due]
    digests, moment = defaultdict(list), last_digest(at, zone, now)
    for entry in due:
        if entry.alert.raised < moment:
            digests[entry.attempts.count, entry.attempts.reached].append(entry)
    return [some for entries in digests.values() for some in batched(entries, _DIGEST_ALERTS)]


def last_digest(at: time, zone: ZoneInfo, now: datetime) -> datetime:
    """Alerts raised before this are due. So a digest needs no state, and a missed one is sent."""
    today = now.astimezone(zone).date()
    moment = datetime.combine(today, at, zone)
    return moment if moment <= now else datetime.combine(today - timedelta(1), at, zone)
