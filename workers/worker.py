"""The worker: runs its sources and senders on threads, and the pipeline on what they read."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from typing import Protocol

from apache_beam import Pipeline
from apache_beam.runners.common import WorkCancelledException
from tenacity import RetryCallState

from ..beam_jobs.batch import Batch, State
from ..beam_jobs.connectors.feeds import PollSources
from ..beam_jobs.connectors.kafka import ReadTopics
from ..beam_jobs.job import Job, Model, Resources, versions_of
from ..beam_jobs.pipelines.stream import stream
from ..beam_jobs.pipelines.watch import follow, watch
from ..beam_jobs.polling.inbox import Inbox
from ..beam_jobs.polling.poller import Poller
from ..beam_jobs.polling.removed import Owner
from ..beam_jobs.runners import Runner
from ..models.naming.namer import Namer
from ..monitoring.alerts.receivers import follow_renames
from ..monitoring.alerts.settings import AlertSettings
from ..monitoring.health import logs
from ..monitoring.names import Names
from ..monitoring.register.storage import current_namer
from ..monitoring.saved_sources import SOURCES
from ..schemas.errors import NamyabError, SettingsError, StoreMissingError, StoreUnavailableError
from ..schemas.settings import Config, TimeSettings
from ..sources.following.feed_list import list_feeds
from ..sources.following.settings import WatchSettings
from ..sources.kafka import KafkaSettings, KafkaUnavailableError
from ..stores import Store, StoreSettings, open_store
from ..stores.retrying import retrying
from .alerts.bulletin import DigestBulletin
from .alerts.channel import ChannelSettings
from .alerts.channels import channel_for
from .alerts.sender import Sender
from .heartbeat import Heartbeat, new_worker
from .kafka.consumer import Consumer
from .kafka.lookout import lookout
from .metrics import Metrics, serving
from .streaming import StreamingJob
from .upkeep import Upkeep

_TICK = 0.2
_LONGEST_WAIT = 5.0
_CLOSING = 10.0


class Task(Protocol):
    """A source or a sender."""

    def run(self) -> None: ...

    def stop_reading(self) -> None: ...

    def close(self) -> None: ...


class _AbandonedError(NamyabError, WorkCancelledException):
    """Told to stop while waiting. What is unconfirmed will be read again.

    For any other kind of error in a runner's step, Beam would print a traceback.
    """


def _has_saved(settings: StoreSettings) -> bool:
    try:
        with open_store(settings, create=False) as store:
            return bool(store.count_records(SOURCES))
    except StoreMissingError:
        return False
    except StoreUnavailableError:
        return True  # It may have some, and is waited for.


class Worker:
    def __init__(
        self,
        config: Config,
        watch: WatchSettings,
        kafka: KafkaSettings,
        store: StoreSettings,
        beside: Callable[[Store], AbstractContextManager[object]] | None = None,
        runner: Runner | None = None,
    ) -> None:
        """`beside` runs on the same store for as long as the worker does, as the page can. With
        a `runner`, the sources are read there, and only what upkeep releases is handled here."""
        self._beside, self._runner = beside, runner
        self._watch = watch
        self._kafka = kafka
        self._store_settings = store
        self._time = config.section("time", TimeSettings)
        self._model = Model.read(config)
        self._feeds = list_feeds(watch)
        if not (
            self._feeds or kafka.topics or beside or (watch.saved_sources and _has_saved(store))
        ):
            raise SettingsError(
                f"nothing to watch: name a source, run `namyab init`, or set watch.feeds, "
                f"watch.opml or kafka.topics in {config.path}"
            )
        self._alerts = alerts = config.section("alerts", AlertSettings)
        self._sending = ChannelSettings(alerts, kafka, self._time.tzinfo)
        for receiver in alerts.receivers:  # Refused now, before the store or the model is opened.
            channel_for(receiver, self._sending)
        self._polls = bool(self._feeds or watch.saved_sources)
        if runner and not (self._polls or kafka.topics):
            raise SettingsError("--runner needs feeds or a topic to read")
        self._state = new_worker(config.path, self._polls, kafka.topics)
        self._inbox = Inbox()
        self.metrics = Metrics()
        self.metrics.queued.set_function(lambda: self._inbox.size)
        self.metrics.starting("worker")
        self._stopping = False
        self._failure: BaseException | None = None

    def stop(self) -> None:
        """Finish what has been read, commit, and return from `run`. Safe in a signal handler."""
        self._stopping = True

    def run(self) -> None:
        try:
            with ExitStack() as stack:
                self._run(stack)
        except _AbandonedError:
            logs.warn("stopped while waiting; what was not confirmed will be read again")
        if self._failure:
            raise self._failure
        logs.event("stopped")

    def _run(self, stack: ExitStack) -> None:
        if self._watch.listen:
            stack.enter_context(serving(self.metrics, self._watch.listen))
        store = stack.enter_context(self._retry(open_store, self._store_settings))
        if self._beside:
            stack.enter_context(self._beside(store))
        recognizer = self._model.load()
        for version in recognizer.versions.values():
            self.metrics.model.labels(version).set(1)
            logs.event("model loaded", model=version)
        resources = Resources(recognizer, store, self._retry)
        self._start_heartbeat(store, stack)
        self._tasks = self._retry(self._make_tasks, resources)
        for task in self._tasks:
            self._start(task, stack)
        topics = " ".join(self._kafka.topics)
        logs.event("started", store=store.name, feeds=len(self._feeds), topics=topics)
        here = Runner(has_many_threads=bool(self._runner))
        follow(self, resources, partial(watch, self._alerts, self._kafka), here)

    def batches(self) -> Iterator[Batch]:
        self.metrics.recovered("worker")
        while not self._stopping:
            self.metrics.beat()
            yield from self._taken(self._watch.batch_wait)
        self.metrics.starting("worker")
        for task in self._tasks:
            task.stop_reading()
        while (yield from self._taken(wait=0)):
            pass

    def confirm(self, batch: Batch) -> None:
        self._report(batch, time.monotonic() - self._began)
        for confirm in self._confirmations:
            self._retry(confirm)

    def _taken(self, wait: float) -> Generator[Batch, None, bool]:
        batch, self._confirmations = self._inbox.take(self._watch.batch_size, wait)
        self._began = time.monotonic()
        if self._confirmations:
            yield batch
        return bool(self._confirmations)

    def _start_heartbeat(self, store: Store, stack: ExitStack) -> None:
        def note(_kind: object, error: BaseException | None, _traceback: object) -> None:
            heartbeat.failure = self._failure or error

        heartbeat = Heartbeat(self._state, store, self.metrics)
        self._retry(heartbeat.beat)
        self._start(heartbeat, stack)
        stack.push(note)

    def _make_tasks(self, resources: Resources) -> list[Task]:
        def names() -> Names:
            return resources.recognizer.namer

        store = resources.store
        watch, zone, inbox, metrics = self._watch, self._time.tzinfo, self._inbox, self.metrics
        tasks: list[Task] = [
            *Upkeep(watch, self._alerts, zone, store, names, inbox, metrics).tasks()
        ]
        owner = Owner(self._state.settings, self._state.id)
        if self._runner:
            build = self._pipeline(resources, owner)
            tasks.append(StreamingJob(self._runner, build, metrics, lambda: self._stopping))
        if self._kafka.topics and self._runner:
            tasks.append(lookout(self._kafka, store, metrics))
        elif self._kafka.topics:
            size, wait = watch.batch_size, watch.page_wait
            tasks.append(Consumer(self._kafka, store, zone, size, inbox, metrics, wait))
        if self._polls and not self._runner:
            tasks.append(Poller(watch, self._feeds, zone, store, inbox, metrics.feeds, owner))
        follow_renames(store, self._alerts)
        attach = DigestBulletin(store, self._sending, partial(self._names, store))
        for receiver in self._alerts.receivers:
            tasks.append(Sender(receiver, self._sending, store, metrics, attach))
        return tasks

    def _pipeline(self, resources: Resources, owner: Owner) -> Callable[[Pipeline], None]:
        settings, zone, sources = self._watch, self._time.zone, {}
        if self._kafka.topics:
            size, wait = settings.batch_size, settings.page_wait
            sources["kafka"] = ReadTopics(self._kafka, zone, size, wait)
        if self._polls:
            sources["feeds"] = PollSources(
                settings, self._feeds, zone, owner, self._store_settings, self.metrics.feeds
            )
        model = replace(self._model, versions=versions_of(resources.recognizer))
        job = Job(self._store_settings, model, patience=math.inf)
        job.acquire(lambda: resources)
        steps = partial(watch, self._alerts, self._kafka)
        return partial(stream, sources, steps, job, self._report, lambda: self._stopping)

    def _names(self, store: Store) -> Namer:
        namer = Namer.load(self._model.naming, self._time.zone, self._model.settings.never)
        return current_namer(store, namer)

    def _start(self, task: Task, stack: ExitStack) -> None:
        def run() -> None:
            try:
                task.run()
            except BaseException as error:
                self._failure = error
                self.stop()

        thread = threading.Thread(target=run, name=type(task).__name__, daemon=True)
        thread.start()
        stack.callback(thread.join, _CLOSING)
        stack.callback(task.close)

    def _report(self, batch: Batch, seconds: float | None = None) -> None:
        for letter in (*batch.refused, *batch.letters):
            place = {"origin": letter.origin, "position": letter.position}
            logs.warn("dead letter", id=letter.id, cause=letter.cause, **place)
        if not batch.entries:
            return
        states = (entry.state for entry in batch.entries)
        outcomes = Counter("dead_lettered" if it == State.FAILED else it.value for it in states)
        for outcome, count in outcomes.items():
            self.metrics.articles.labels(outcome).inc(count)
        if seconds is not None:
            self.metrics.batches.observe(seconds)
        logs.event(
            "batch", read=outcomes.total(), **outcomes, seconds=seconds and round(seconds, 3)
        )

    def _retry[**P, T](self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Call again for as long as the store, or the broker that we publish to, is down."""
        waited_on: set[str] = set()

        def report(state: RetryCallState) -> None:
            error = state.outcome and state.outcome.exception()
            waited_on.add(
                on := "store" if isinstance(error, StoreUnavailableError) else "publishing"
            )
            self.metrics.waiting(on, str(error))
            self.metrics.beat()

        down = StoreUnavailableError, KafkaUnavailableError
        retry = retrying(down, _TICK, _LONGEST_WAIT, before_sleep=report, sleep=self._sleep)
        result = retry(fn, *args, **kwargs)
        for on in waited_on:
            self.metrics.recovered(on)
        return result

    def _sleep(self, seconds: float) -> None:
        for _ in range(round(seconds / _TICK)):
            if self._stopping:
                raise _AbandonedError("stopped while waiting")
            time.sleep(_TICK)
