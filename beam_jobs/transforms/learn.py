"""The steps that take up the register and learn it."""

import time
from collections.abc import Iterator

from ...models.naming.linking.finder import Finder
from ...monitoring.register.learning.evidence import Evidence, count_written, gather
from ...schemas import limits
from ...stores import Store
from ..batch import Batch, State
from ..job import Job
from .step import BatchStep

_KIND = "evidence"
_ROWS_SENT = 50_000  # spellings gathered before they are sent on
_ABANDONED_AFTER = 7 * 86_400


class TakeUpRegister(BatchStep):
    """Editors judge and other workers learn at any time."""

    def run(self, batch: Batch) -> Batch:
        if batch.entries:
            self.resources.retry(self.resources.take_up_register)
        return batch


class LearnRecent(BatchStep):
    """Only from new articles, so that a replay counts nothing twice."""

    def __init__(self, job: Job, is_bounded: bool) -> None:
        super().__init__(job)
        self._is_bounded = is_bounded

    def run(self, batch: Batch) -> Batch:
        resources = self.resources
        # Saving takes seconds. Other bundles pass unlearned, or the whole stream would stand.
        if not resources.learning.acquire(blocking=False):
            return batch
        try:
            resources.learner.observe([entry.article for entry in batch.having(State.CREATED)])
            if resources.learner.is_due(is_pouring=not batch.last):
                resources.retry(resources.learner.save_in_turn)
                resources.retry(resources.take_up_register)
        finally:
            resources.learning.release()
        return batch

    def finish_bundle(self) -> None:
        if self._is_bounded:  # A stream's bundles end several times a second.
            with self.resources.learning:
                self.resources.retry(self.resources.learner.save)


class Gather(BatchStep):
    """Adds up each part's evidence, and leaves it in the store for the launcher.

    With `letters` it counts how often those are written instead.
    """

    def __init__(self, job: Job, run: str, letters: frozenset[str] | None = None) -> None:
        super().__init__(job)
        self._run, self._letters = run, letters

    def start_bundle(self) -> None:
        self._finder = None if self._letters is None else Finder(self._letters)
        self._parts: dict[int, tuple[int, Evidence]] = {}

    def run(self, batch: Batch) -> Batch:
        articles = [entry.article for entry in batch.entries]
        number, evidence = self._parts.setdefault(batch.part, (0, Evidence()))
        evidence.add(count_written(articles, self._finder) if self._finder else gather(articles))
        if batch.last or len(evidence.spellings) > _ROWS_SENT:
            # Named by its place, so that a part which the runner repeats counts once.
            id = f"{self._run}/{self.job.id}/{batch.part:09}/{number:09}"
            record = {id: {"evidence": evidence.packed(), "saved": time.time()}}
            self.resources.retry(self.resources.store.put_records, _KIND, record)
            self._parts[batch.part] = number + 1, Evidence()
        return batch


def collect(store: Store, run: str, total: Evidence) -> None:
    """Add to `total` what a run has gathered, and clear that away with what killed runs left."""
    for evidence in _taken(store, run):
        total.add(evidence)
        total.trim(limits.REGISTER_ROWS)


def _taken(store: Store, run: str) -> Iterator[Evidence]:
    long_ago = time.time() - _ABANDONED_AFTER
    for record in store.records(_KIND):
        if record.id.startswith(run):
            yield Evidence.unpacked(record.value["evidence"])
        if record.id.startswith(run) or record.value["saved"] < long_ago:
            store.remove_records(_KIND, [record.id])
