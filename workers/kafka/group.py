"""The consumer group that belongs to a store, and how far behind it is."""

import time
from collections.abc import Iterable
from contextlib import closing

from kafka.protocol.consumer import IsolationLevel, OffsetSpec
from kafka.structs import TopicPartition

from ...monitoring.health.topics import Lag, Topics, stored_offsets
from ...schemas.errors import InputError
from ...sources.kafka import KafkaSettings, kafka_errors, open_admin, open_consumer
from ...stores import Store
from ...stores.consumer_group import own_group, remembered_group
from .progress import expiry, partition_id

_COUNTED = 200  # a lag up to this is read, since offsets also number transactions' markers


def known_group(settings: KafkaSettings, store: Store) -> str | None:
    return settings.group or remembered_group(store)


def group_of(settings: KafkaSettings, store: Store) -> str:
    return settings.group or own_group(store)


def missing_topics(settings: KafkaSettings, existing: Iterable[str]) -> str | None:
    missing = sorted(set(settings.topics).difference(existing))
    return f"{settings.name} has no topic {', '.join(missing)}" if missing else None


def ask_broker(settings: KafkaSettings, store: Store) -> Topics:
    group = known_group(settings, store)
    try:
        return topics_now(settings, store, group)
    except InputError as error:
        return Topics(group, error=str(error))


def topics_now(settings: KafkaSettings, store: Store, group: str | None) -> Topics:
    with kafka_errors(settings), closing(open_admin(settings)) as admin:
        topics = sorted(set(settings.topics) & set(admin.list_topics()))
        partitions = sorted(
            TopicPartition(topic["name"], partition["partition_index"])
            for topic in (admin.describe_topics(topics) if topics else ())
            for partition in topic["partitions"]
        )
        error = missing_topics(settings, topics)
        if not partitions:
            return Topics(group, error=error)
        first = admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.EARLIEST))
        last = admin.list_partition_offsets(
            dict.fromkeys(partitions, OffsetSpec.LATEST), IsolationLevel.READ_COMMITTED
        )
        offsets = admin.list_group_offsets(group)[group] if group else {}
    committed = {part: offsets[part].offset if part in offsets else None for part in partitions}
    unread = {p: range(max(committed[p] or 0, first[p].offset), last[p].offset) for p in partitions}
    counts = _counted(
        settings, {p: some for p, some in unread.items() if 0 < len(some) <= _COUNTED}
    )
    stored = stored_offsets(store, [partition_id(settings, part) for part in partitions])
    lost = (
        expiry(part, first[part].offset, committed[part], offset)
        for part, offset in zip(partitions, stored, strict=True)
    )
    lags = [
        Lag(p.topic, p.partition, committed[p], some.stop, counts.get(p, len(some)))
        for p, some in unread.items()
    ]
    return Topics(group, lags, error, list(filter(None, lost)))


def _counted(
    settings: KafkaSettings, unread: dict[TopicPartition, range]
) -> dict[TopicPartition, int]:
    """The messages among these offsets, of each partition that could be read in time."""
    counts, left = dict.fromkeys(unread, 0), set(unread)
    if not unread:
        return counts
    with kafka_errors(settings), closing(open_consumer(settings, None)) as client:
        client.assign(list(unread))
        for part, offsets in unread.items():
            client.seek(part, offsets.start)
        deadline = time.monotonic() + settings.timeout
        while left and time.monotonic() < deadline:
            for part, messages in client.poll(timeout_ms=100).items():
                counts[part] += sum(message.offset in unread[part] for message in messages)
            left = {part for part in left if (client.position(part, 100) or 0) < unread[part].stop}
    return {part: count for part, count in counts.items() if part not in left}
