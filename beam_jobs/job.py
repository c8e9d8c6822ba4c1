"""What a step needs wherever it runs: the model and the store, each opened once in a process."""

import copy
import functools
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import apache_beam as beam

from ..models import Recognizer
from ..schemas.errors import BundleError, StoreUnavailableError
from ..schemas.settings import ModelSettings, NamingSettings
from ..stores import Record, Store, StoreSettings, open_store

_log = logging.getLogger("namyab.pipeline")
_LONGEST_PAUSE = 10.0


@dataclass(frozen=True)
class Tagger:
    """How to load the recognizer in another process."""

    model: ModelSettings = field(default_factory=ModelSettings)
    naming: NamingSettings = field(default_factory=NamingSettings)
    zone: str = "Asia/Tehran"
    merges: tuple[Record, ...] = field(default=(), compare=False)
    versions: tuple[str, str] | None = None  # the launcher's model and naming

    # `versions` is in the key, as a cluster's workers outlive an edit to a gazetteer.
    @functools.lru_cache(maxsize=4)  # noqa: B019
    def load(self) -> Recognizer:
        recognizer = with_merges(Recognizer.load(self.model, self.naming, self.zone), self.merges)
        if self.versions not in (None, versions_of(recognizer)):
            raise BundleError(
                f"a worker has model and naming {versions_of(recognizer)}, not {self.versions};"
                " give it the same release, bundle, gazetteers and aliases"
            )
        return recognizer


@dataclass(frozen=True)
class Job:
    """Travels inside every DoFn, so it holds no secret."""

    store: StoreSettings | None = None
    tagger: Tagger = field(default_factory=Tagger)
    patience: float = 0.0  # seconds to wait for a store that is down
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __post_init__(self) -> None:
        object.__setattr__(self, "store", self.store and self.store.without_secrets())

    def patiently[T](self, call: Callable[..., T], *args: object) -> T:
        """Call again while the store is down. All that we ask of a store is safe to repeat."""
        give_up, pause = None, 0.25
        while True:
            try:
                return call(*args)
            except StoreUnavailableError as error:
                if give_up is None:
                    give_up = time.monotonic() + self.patience
                    if self.patience:
                        _log.warning("%s; waiting up to %g s", error, self.patience)
                left = give_up - time.monotonic()
                if left <= 0:
                    raise
                time.sleep(min(pause, left))
                pause = min(2 * pause, _LONGEST_PAUSE)


_lent: dict[str, tuple[Store | None, Recognizer]] = {}
_opening = threading.Lock()


@contextmanager
def lend(job: Job, store: Store | None, recognizer: Recognizer) -> Iterator[None]:
    """Steps of `job` that run in this process use these, and open nothing."""
    _lent[job.id] = store, recognizer
    try:
        yield
    finally:
        del _lent[job.id]


class Step(beam.DoFn):
    """A DoFn that has its job's model and store."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job

    # Not properties: Beam reads every attribute of a DoFn when it builds the pipeline.
    def recognizer(self) -> Recognizer:
        job = self.job
        if job.id in _lent:
            return _lent[job.id][1]
        with _opening:
            return job.tagger.load()

    def store(self) -> Store:
        job = self.job
        if store := _lent.get(job.id, (None,))[0]:
            return store
        with _opening:
            return job.patiently(_open, job.store, job.id)


@functools.lru_cache(maxsize=2)
def _open(settings: StoreSettings, _job: str) -> Store:
    return open_store(settings.with_secrets_from_variables(), create=False)


def versions_of(recognizer: Recognizer) -> tuple[str, str]:
    return " ".join(sorted(recognizer.versions.values())), recognizer.namer.version


def with_merges(recognizer: Recognizer, merges: Iterable[Record]) -> Recognizer:
    """The same model, naming with the merges that editors made."""
    merged = copy.copy(recognizer)
    merged.namer = recognizer.namer.with_merges(merges)
    return merged
