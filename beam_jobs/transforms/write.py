"""The steps that ask the store and write to it."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future

from apache_beam.metrics.metric import Metrics
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.windowed_value import WindowedValue
from msgspec.structs import replace

from ...monitoring.register.relinking import relink
from ...monitoring.stories.grouping import with_stories
from ...stores import Outcome
from ..batch import Batch, State
from .step import BatchStep, Step


class SkipUnchanged(BatchStep):
    """What the store has already is not tagged again."""

    def run(self, batch: Batch) -> Batch:
        if not (entries := batch.having(State.READ)):
            return batch
        needed = self.resources.retry(
            self.resources.store.needs_write, [e.article for e in entries]
        )
        pairs = zip(entries, needed, strict=True)
        return batch.replacing(
            [State.READ], (e if new else e.to(State.UNCHANGED) for e, new in pairs)
        )


class Write(Step):
    """Passes a batch on once the store has confirmed it, and lets the next be tagged meanwhile."""

    def start_bundle(self) -> None:
        self._writing: Future[Batch] | None = None

    def process(self, batch: Batch) -> Iterator[Batch]:
        yield from self._confirmed()
        if batch.last:
            yield self.counted(self._save(batch))
        else:
            self._writing = Future()
            # A daemon, so that Ctrl-C does not wait for a store that is down.
            threading.Thread(target=self._save_to, args=(self._writing, batch), daemon=True).start()

    def finish_bundle(self) -> Iterator[WindowedValue]:  # pyright: ignore[reportIncompatibleMethodOverride]
        yield from map(GlobalWindows.windowed_value, self._confirmed())

    def counted(self, batch: Batch) -> Batch:
        """Under names that no other step uses too, so that a job's sums mean something."""
        Metrics.counter("namyab", "stored").inc(len(batch.written))
        Metrics.counter("namyab", "dead_letters").inc(len(batch.letters))
        return super().counted(batch)

    def write_articles(self, batch: Batch) -> Batch:
        if not (entries := batch.having(State.TAGGED)):
            return batch
        store, retry = self.resources.store, self.resources.retry
        # Here and not in a step of its own, as it waits for the store too.
        ready = [entry.article for entry in entries if not entry.page_wait]
        grouped = iter(retry(with_stories, store, ready) if ready else ())
        articles = [entry.article if entry.page_wait else next(grouped) for entry in entries]
        results = retry(store.write, articles)
        if edited := [
            a.uid for a, it in zip(articles, results, strict=True) if it.outcome == Outcome.UPDATED
        ]:
            retry(self._heed_corrections, edited)
        written = (
            entry.failed("write", result.cause)
            if result.outcome == Outcome.REJECTED
            else entry.to(State(result.outcome.value), article)
            for entry, article, result in zip(entries, articles, results, strict=True)
        )
        return batch.replacing([State.TAGGED], written)

    def _heed_corrections(self, uids: list[str]) -> None:
        """An edited article was named without them, as only the store knows their places."""
        store = self.resources.store
        corrected = [it for it in store.get_stored(uids) if it and it.edits]
        relink(store, self.resources.recognizer.namer, corrected)

    def _save(self, batch: Batch) -> Batch:
        batch = self.write_articles(batch)
        if letters := batch.letters:
            self.resources.retry(self.resources.store.add_dead_letters, letters)
        return batch

    def _save_to(self, saved: Future[Batch], batch: Batch) -> None:
        try:
            saved.set_result(self._save(batch))
        except BaseException as error:
            saved.set_exception(error)

    def _confirmed(self) -> Iterator[Batch]:
        writing, self._writing = self._writing, None
        if writing:
            yield self.counted(writing.result())


class Rewrite(Write):
    """Compare-and-set: an article that was edited or deleted since it was read is left alone."""

    def write_articles(self, batch: Batch) -> Batch:
        states = State.TAGGED, State.RENAMED
        if not (entries := batch.having(*states)):
            return batch
        fresh = [replace(e.stored, article=e.article) for e in entries if e.stored]
        taken = self.resources.retry(self.resources.store.reannotate, fresh)
        pairs = zip(entries, taken, strict=True)
        return batch.replacing(states, (e if done else e.to(State.OVERTAKEN) for e, done in pairs))
