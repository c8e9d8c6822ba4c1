"""A Beam pipeline of your own, with namyab's transforms in it.

It stores a topic's articles, but for advertisements, raises their alerts, and prints the people
whom each minute's articles name, until Ctrl-C. What follows its two arguments are Beam's options:

    python examples/pipeline.py kafka://127.0.0.1:9092/news namyab.db --runner PrismRunner
"""

import argparse
from collections.abc import Iterator

import apache_beam as beam

from namyab.beam_jobs import Annotate, RaiseAlerts, ReadKafka, WriteArticles
from namyab.schemas import Article, DeadLetter


def is_wanted(item: Article | DeadLetter) -> bool:
    return isinstance(item, DeadLetter) or item.category != "آگهی"


def people(item: Article | DeadLetter) -> Iterator[str]:
    if isinstance(item, Article):
        yield from {entity.name for entity in item.entities if entity.type == "PER"}


def main(topic: str, store: str, *options: str) -> None:
    with beam.Pipeline(argv=list(options)) as pipeline:
        stored = (
            pipeline | ReadKafka(topic) | beam.Filter(is_wanted) | Annotate() | WriteArticles(store)
        )
        _ = stored | RaiseAlerts(store)
        _ = (
            stored
            | beam.FlatMap(people)
            | beam.WindowInto(beam.window.FixedWindows(60))
            | beam.combiners.Count.PerElement()
            | beam.MapTuple(lambda name, count: print(count, name, flush=True))
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topic", help="kafka://HOST:PORT/TOPIC")
    parser.add_argument("store", help="a SQLite file, or an index's URL")
    given, for_beam = parser.parse_known_args()
    main(given.topic, given.store, *for_beam)
