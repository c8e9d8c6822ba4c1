"""Kafka as a source of a streaming pipeline: one restriction for each partition."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import apache_beam as beam
from apache_beam.metrics.metric import Metrics
from apache_beam.transforms.window import TimestampedValue
from apache_beam.typehints.decorators import with_output_types
from apache_beam.utils.shared import Shared
from kafka.structs import TopicPartition
from msgspec import Struct
from msgspec.structs import replace

from ...monitoring.health.topics import Expiry, note_expiry
from ...schemas.errors import StoreUnavailableError
from ...schemas.settings import Config, TimeSettings
from ...sources.kafka import (
    KafkaSettings,
    KafkaUnavailableError,
    kafka_errors,
    open_consumer,
    place_of,
    read_message,
    settings_for,
    time_of,
)
from ...sources.partitions import Partition, Partitions
from ...stores.consumer_group import own_group
from ..batch import Batch, Entry, in_batches
from ..runners import check_runner
from ..secrets import Guarded
from .elements import Item, Lossless, Scatter
from .endless import (
    FINALIZER,
    TRACKER,
    WATERMARK,
    Begin,
    EndlessRead,
    advance,
    come_back,
    expect_finalising,
)
from .receipts import Lane

_IDLE = 0.25  # seconds until a partition that had nothing is read again
_RECONNECT_AFTER = 2.0
_LOOK_EVERY = 5.0
_DISCOVER_EVERY = 10.0
_DISORDER = 10.0  # by which a message may be older than one before it, and not be late
_AHEAD = 1_000  # messages of one partition that may be read and not yet stored
_log = logging.getLogger("namyab.watch")


@with_output_types(Item)
class ReadKafka(Lossless):
    """Each message of kafka://HOST:PORT/TOPIC as an `Article` or a `DeadLetter`, at its own time.

    Offsets belong to `group`; by default, to that of the store that the pipeline writes to. With
    neither, nothing is committed. The rest comes from [kafka] in `config`, or namyab.toml.
    """

    def __init__(self, url: str, group: str | None = None, config: str | None = None) -> None:
        super().__init__()
        read = Config(config)
        settings = settings_for(url, read)
        settings = replace(settings, group=group or settings.group)
        self._read = ReadTopics(settings, read.section("time", TimeSettings).zone)

    def expand(self, input_or_inputs: Any) -> Any:
        return input_or_inputs | "topics" >> self._read | "articles" >> Scatter()


class ReadTopics(beam.PTransform):
    """The same, in batches."""

    def __init__(
        self, settings: KafkaSettings, zone: str, batch_size: int = 200, page_wait: float = 0.0
    ) -> None:
        super().__init__()
        self._settings, self._reading = Guarded(settings), (zone, batch_size, page_wait)

    def expand(self, input_or_inputs: Any) -> Any:
        check_runner(input_or_inputs.pipeline, endless=True)
        return (
            input_or_inputs
            | "start" >> beam.Impulse()
            | "begin" >> beam.ParDo(Begin())
            | "partitions" >> beam.ParDo(_FindPartitions(self._settings))
            | "read" >> beam.ParDo(_ReadPartition(self._settings, *self._reading))
        )


class _FindPartitions(beam.DoFn):
    def __init__(self, settings: Guarded[KafkaSettings]) -> None:
        super().__init__()
        self._settings = settings

    @beam.DoFn.unbounded_per_element()
    def process(
        self,
        _start: bytes,
        finalizer: Any = FINALIZER,
        tracker: Any = TRACKER,
        watermark: Any = WATERMARK,
    ) -> Iterator[tuple[str, int]]:
        known, wait = tracker.current_restriction().position, _DISCOVER_EVERY
        expect_finalising(finalizer)
        advance(watermark, 0)
        try:
            began, found = time.time(), self._partitions(warn=known is None)
            for partition in sorted(found - (known or set())):
                yield TimestampedValue(partition, watermark.current_watermark())  # pyright: ignore[reportReturnType]
            known = found | (known or set())
            advance(watermark, began - _DISORDER)
        except KafkaUnavailableError as error:
            _log.warning("waiting: %s", error)
            wait = _RECONNECT_AFTER
        come_back(tracker, known, wait)

    def _partitions(self, warn: bool) -> set[tuple[str, int]]:
        settings = self._settings.whole()
        with kafka_errors(settings), closing(open_consumer(settings, None)) as client:
            topics = set(settings.topics) & client.topics()
            for topic in set(settings.topics) - topics if warn else ():
                _log.warning("the topic %s does not exist, or we may not read it", topic)
            return {(topic, n) for topic in topics for n in client.partitions_for_topic(topic)}


class _Position(Struct, frozen=True):
    lane: Lane  # its numbers are offsets
    committed: int
    backlog: int = 0
    looked: float = 0.0


class _ReadPartition(EndlessRead):
    def __init__(
        self, settings: Guarded[KafkaSettings], zone: str, batch_size: int, page_wait: float
    ) -> None:
        super().__init__()
        self._guarded, self._zone, self._batch_size = settings, ZoneInfo(zone), batch_size
        self._page_wait, self._shared = page_wait, Shared()

    def setup(self) -> None:
        super().setup()
        self._settings = self._guarded.whole()
        self._partitions: Partitions = self._shared.acquire(self._connect)

    @beam.DoFn.unbounded_per_element()
    def process(
        self,
        element: tuple[str, int],
        finalizer: Any = FINALIZER,  # Beam wants it before the tracker
        tracker: Any = TRACKER,
        watermark: Any = WATERMARK,
    ) -> Iterator[Batch]:
        at: _Position | None = tracker.current_restriction().position
        entries, wait = [], _RECONNECT_AFTER
        expect_finalising(finalizer)
        advance(watermark, 0)
        try:
            with self._partitions.using(TopicPartition(*element)) as partition:
                at = at or self._begin(partition)
                at = self._commit(partition, at)
                at = self._look(partition, at, watermark)
                at, entries = self._read(partition, at)
                wait = 0.0 if len(entries) == self._batch_size else _IDLE
        except KafkaUnavailableError as error:
            _log.warning("waiting: %s", error)
        if at and entries:
            times = [(entry.micros or 0) / 1e6 for entry in entries]
            for batch in in_batches(entries):
                yield TimestampedValue(replace(batch, last=True), min(times))  # pyright: ignore[reportReturnType]
            advance(watermark, min(max(times), time.time()) - _DISORDER)
            Metrics.counter("namyab", "received").inc(len(entries))
            if self._partitions.group and not self.followers.give_receipts:
                finalizer.register(partial(self._finalize, element, at.lane.read))
        come_back(tracker, at, wait)

    def _connect(self) -> Partitions:
        stores = {it.retry(own_group, it.store) for it in self.written_to}
        return Partitions(self._settings, self._settings.group or "+".join(sorted(stores)) or None)

    def _begin(self, partition: Partition) -> _Position:
        start = partition.start()
        return _Position(Lane.new(start), start)

    def _commit(self, partition: Partition, at: _Position) -> _Position:
        if not self.followers.give_receipts:
            return at
        try:
            lane = self.followers.confirmed(
                at.lane, (it.store for it in self.written_to), time.time()
            )
        except StoreUnavailableError:  # The steps that write report that.
            return at
        is_committed = lane.stored > at.committed and partition.commit(lane.stored)
        return replace(at, lane=lane, committed=lane.stored if is_committed else at.committed)

    def _finalize(self, element: tuple[str, int], offset: int) -> None:
        with self._partitions.using(TopicPartition(*element)) as partition:
            partition.commit(offset)

    def _look(self, partition: Partition, at: _Position, watermark: Any) -> _Position:
        """Only the broker's word that nothing is left lets the time pass in an idle partition."""
        if (now := time.time()) - at.looked < _LOOK_EVERY:
            return at
        lane, (first, end) = at.lane, partition.bounds()
        if first > lane.read:
            Metrics.counter("namyab", "kafka_expired").inc(first - lane.read)
            _log.warning("%d messages of %s expired unread", first - lane.read, partition.name)
            lost = Expiry(*partition.place, lane.read, first, datetime.now(UTC))
            for resources in self.written_to:
                resources.retry(note_expiry, resources.store, lost)
            lane = _skipped(lane, first)
        if not lane.waiting:
            lane = _skipped(lane, partition.after_gap(lane.read))
        if not (backlog := max(0, end - partition.after_gap(lane.read))):
            advance(watermark, now - _DISORDER)
        Metrics.distribution("namyab", "kafka_lag").update(backlog + lane.waiting)
        return replace(at, lane=lane, backlog=backlog, looked=now)

    def _read(self, partition: Partition, at: _Position) -> tuple[_Position, list[Entry]]:
        followers, settings, lane = self.followers, self._settings, at.lane
        if followers.are_exact and lane.waiting >= max(_AHEAD, 2 * self._batch_size):
            return at, []  # Prism would take in a whole topic, however slow its later stages are.
        if not (messages := partition.read(lane.read, self._batch_size)):
            return at, []
        if messages[0].offset < lane.read:  # The topic was made anew.
            at = _Position(lane := Lane.new(messages[0].offset), 0)
        receipts = followers.issue(lane, (message.offset + 1 for message in messages))
        entries = [
            replace(
                Entry.of(
                    read_message(one, settings, self._zone),
                    *place_of(one, settings),
                    self._page_wait,
                ),
                receipt=receipt if followers.give_receipts else None,
                micros=round(time_of(one).timestamp() * 1e6),
            )
            for one, receipt in zip(messages, receipts, strict=True)
        ]
        end = receipts[-1].end
        lane = replace(lane, read=end, stored=lane.stored if followers.give_receipts else end)
        return replace(at, lane=lane), entries


def _skipped(lane: Lane, offset: int) -> Lane:
    """Past offsets that hold no message."""
    return lane if lane.waiting else replace(lane, read=offset, stored=offset)
