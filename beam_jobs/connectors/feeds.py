"""Feeds, channels and sitemaps as a source of a streaming pipeline.

Each process that the runner calls on runs the worker's own poller. The pollers divide the hosts
among themselves, so the work follows the runner's workers as they come and go.
"""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from dataclasses import replace as changed
from typing import Any, Self
from zoneinfo import ZoneInfo

import apache_beam as beam
from apache_beam.metrics.metric import Metrics
from apache_beam.transforms.window import TimestampedValue
from apache_beam.typehints.decorators import with_output_types
from apache_beam.utils.shared import Shared
from msgspec.structs import replace

from ...schemas.article import digest
from ...schemas.errors import SettingsError
from ...schemas.settings import Config, TimeSettings
from ...sources.following.feed_list import Feed, list_feeds, named_sources
from ...sources.following.settings import WatchSettings
from ...stores import Store, StoreSettings, open_store
from ...stores.retrying import retry_for
from ..batch import Batch
from ..polling.handing import Handover
from ..polling.inbox import Inbox
from ..polling.metrics import FeedMetrics
from ..polling.poller import Poller
from ..polling.removed import Owner
from ..runners import check_runner
from ..secrets import Guarded, Local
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

_IDLE = 0.25  # seconds between two looks at a process's poller, over all lanes
_CLOSING = 10.0


@with_output_types(Item)
class ReadFeeds(Lossless):
    """Each new or edited item of these sources as an `Article` or a `DeadLetter`, and each summary
    again with the text of its page.

    Sources are written as for `namyab watch`; with none, they are those of [watch] in `config`, or
    namyab.toml, and the saved ones. Their state is in the store that the pipeline writes to, else
    in that of the settings. Up to `lanes` of the runner's processes share the hosts.
    """

    def __init__(
        self, sources: Sequence[str] | str = (), config: str | None = None, lanes: int | None = None
    ) -> None:
        super().__init__()
        read, given = Config(config), [sources] if isinstance(sources, str) else sources
        named = named_sources(given) | {"saved_sources": False} if given else {}
        # No step after it would end a summary's wait for its page.
        settings = read.section("watch", WatchSettings, page_wait=0.0, lanes=lanes, **named)
        feeds, zone = list_feeds(settings), read.section("time", TimeSettings).zone
        owner = Owner(digest(*sorted(feed.url for feed in feeds))[:16])
        self._read = PollSources(settings, feeds, zone, owner, StoreSettings.read(read))

    def expand(self, input_or_inputs: Any) -> Any:
        return input_or_inputs | "sources" >> self._read | "articles" >> Scatter()


class PollSources(beam.PTransform):
    """The same, in batches. `metrics` count what is polled in this process."""

    def __init__(
        self,
        settings: WatchSettings,
        feeds: Sequence[Feed],
        zone: str,
        owner: Owner,
        store: StoreSettings,
        metrics: FeedMetrics | None = None,
    ) -> None:
        super().__init__()
        self._plan = _Plan(
            replace(settings, feeds=(), opml=()),
            Guarded(_Feeds(tuple(feeds))),
            zone,
            owner,
            Guarded(store),
            Local(metrics),
        )

    def expand(self, input_or_inputs: Any) -> Any:
        check_runner(input_or_inputs.pipeline, endless=True)
        return (
            input_or_inputs
            | "lanes" >> beam.Create(range(self._plan.settings.lanes))
            | "begin" >> beam.ParDo(Begin())
            | "poll" >> beam.ParDo(_Poll(self._plan))
        )


@dataclass(frozen=True)
class _Feeds:
    feeds: tuple[Feed, ...]
    masked: tuple[str, ...] = ()

    def without_secrets(self) -> Self:
        masked = tuple(feed.name for feed in self.feeds if feed.name != feed.url)
        return type(self)(tuple(changed(feed, url=feed.name) for feed in self.feeds), masked)

    def with_secrets_from_variables(self) -> Self:
        if self.masked:
            raise SettingsError(
                f"{self.masked[0]} holds a secret, which does not travel to a runner's workers;"
                " follow it with a worker of its own"
            )
        return self


@dataclass(frozen=True)
class _Plan:
    settings: WatchSettings
    feeds: Guarded[_Feeds]
    zone: str
    owner: Owner
    store: Guarded[StoreSettings]  # if the pipeline writes to none
    metrics: Local[FeedMetrics | None]


class _Polling:
    """A process's poller, which runs for as long as any copy of the step is set up there."""

    def __init__(self) -> None:
        self._lock, self._users, self._stack = threading.Lock(), 0, ExitStack()
        self.failure: BaseException | None = None

    def enter(self, plan: _Plan, step: EndlessRead) -> None:
        with self._lock:
            if not self._users:
                self._start(plan, step)
            self._users += 1

    def leave(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._stack.close()

    def _start(self, plan: _Plan, step: EndlessRead) -> None:
        retry, inbox = retry_for(math.inf), Inbox()
        store: Store
        if step.written_to:
            retry, store = step.written_to[0].retry, step.written_to[0].store
        else:
            store = self._stack.enter_context(retry(open_store, plan.store.whole()))
        feeds, metrics = plan.feeds.whole().feeds, plan.metrics.value or FeedMetrics()
        poller = retry(
            Poller, plan.settings, feeds, ZoneInfo(plan.zone), store, inbox, metrics, plan.owner
        )
        self.handover = Handover(inbox, step.followers, plan.settings.batch_size)
        self.failure = None
        thread = threading.Thread(target=self._run, args=(poller,), name="Poller", daemon=True)
        thread.start()
        self._stack.callback(thread.join, _CLOSING)
        self._stack.callback(poller.close)

    def _run(self, poller: Poller) -> None:
        try:
            poller.run()
        except BaseException as error:
            self.failure = error


class _Poll(EndlessRead):
    def __init__(self, plan: _Plan) -> None:
        super().__init__()
        self._plan, self._shared = plan, Shared()
        self._polling: _Polling | None = None

    def setup(self) -> None:
        super().setup()
        polling = self._shared.acquire(_Polling)
        polling.enter(self._plan, self)
        self._polling = polling

    def teardown(self) -> None:
        if polling := self._polling:
            self._polling = None
            polling.leave()

    @beam.DoFn.unbounded_per_element()
    def process(
        self,
        _lane: int,
        finalizer: Any = FINALIZER,  # Beam wants it before the tracker
        tracker: Any = TRACKER,
        watermark: Any = WATERMARK,
    ) -> Iterator[Batch]:
        assert self._polling
        if self._polling.failure:
            raise self._polling.failure
        expect_finalising(finalizer)
        advance(watermark, time.time())
        if handed := self._polling.handover.turn(it.store for it in self.written_to):
            yield TimestampedValue(handed.batch, watermark.current_watermark())  # pyright: ignore[reportReturnType]
            Metrics.counter("namyab", "received").inc(len(handed.batch.entries))
            finalizer.register(handed.finalise)
        come_back(tracker, None, 0.0 if handed else min(1.0, _IDLE * self._plan.settings.lanes))
