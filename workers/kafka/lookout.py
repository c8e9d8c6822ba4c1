"""Reports on the broker for a worker whose topics are read by a runner, perhaps far away."""

from ...schemas.errors import InputError
from ...sources.kafka import KafkaSettings
from ...stores import Store
from ..metrics import Metrics
from ..periodic import Periodic
from .group import known_group, topics_now

_LOOK_EVERY = 5.0


def lookout(settings: KafkaSettings, store: Store, metrics: Metrics) -> Periodic:
    def look() -> None:
        try:
            topics = topics_now(settings, store, known_group(settings, store))
        except InputError as error:
            metrics.waiting("kafka", str(error))
            return
        metrics.topic_error = topics.error
        for one in topics.partitions:
            metrics.lag.labels(one.topic, one.partition).set(one.lag)
        metrics.recovered("kafka")

    metrics.starting("kafka")
    return Periodic(look, _LOOK_EVERY)
