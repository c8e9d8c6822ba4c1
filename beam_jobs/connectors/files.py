"""Archives as a source of a pipeline of the user's own."""

import os
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.metrics.metric import Metrics
from apache_beam.typehints.decorators import with_output_types
from msgspec.structs import replace

from ...schemas.errors import SettingsError
from ...schemas.secrets import without_secrets
from ...schemas.settings import Config, TimeSettings
from ...sources.files.inputs import Input, cut, find_inputs
from ...sources.options import Reading
from ...sources.reading import Found, Reader
from ...sources.records import dead_letter
from ..pipelines.ingest import IngestSettings
from ..runners import check_runner
from .elements import Item

type Location = str | os.PathLike[str]


@with_output_types(Item)
class ReadFiles(beam.PTransform):
    """Each record of these files, folders or patterns as an `Article` or a `DeadLetter`.

    It reads all that `namyab ingest` does, as [ingest] in `config`, or namyab.toml, says. A large
    file is cut into parts. One that cannot be read to its end gives a dead letter too.
    """

    def __init__(self, locations: Sequence[Location] | Location, config: str | None = None) -> None:
        super().__init__()
        several = [locations] if isinstance(locations, str | os.PathLike) else locations
        self._locations = [os.fspath(location) for location in several]
        for location in self._locations:
            if (shown := without_secrets(location)) != location:
                raise SettingsError(f"{shown} holds a secret, which would travel with the pipeline")
        read = Config(config)
        settings = read.section("ingest", IngestSettings)
        self._part_bytes = settings.part_bytes
        self._reading = Reading(
            zone=read.section("time", TimeSettings).zone,
            source=settings.source,
            columns=settings.columns,
            encoding=settings.encoding,
            deadline=settings.deadline,
        )

    def expand(self, input_or_inputs: Any) -> Any:
        check_runner(input_or_inputs.pipeline)
        FileSystems.set_options(input_or_inputs.pipeline.options)
        inputs, _ = find_inputs(self._locations)
        return (
            input_or_inputs
            | "files" >> beam.Create([_dated(one) for one in inputs])
            | "cut" >> beam.FlatMap(_parts, self._part_bytes)
            | "spread" >> beam.Reshuffle()
            | "read" >> beam.FlatMap(_read, self._reading)
        )


def _dated(one: Input) -> Input:
    """A file counts as fetched when it was written, so reading it again undoes no later edit."""
    written = datetime.fromtimestamp(min(one.modified, time.time()), UTC) if one.modified else None
    return replace(one, fetched=written)


def _parts(one: Input, part_bytes: int) -> Iterator[Input]:
    for part in cut([one], part_bytes):
        Metrics.counter("namyab", "parts").inc(len(part))
        yield from part


def _read(part: Input, reading: Reading) -> Iterator[Item]:
    received = Metrics.counter("namyab", "received")
    for found in Reader(reading).read([part]):
        if isinstance(found, Found):
            received.inc()
            yield found.item
        elif not part.turn:  # Every share of a file meets its fault.
            received.inc()
            yield dead_letter("", origin=part.location, stage="read", cause=found)
