"""The worker's sources and steps as one job on a runner that streams."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import apache_beam as beam

from ..beam_jobs.harness import Bundles
from ..beam_jobs.runners import Runner
from ..monitoring.health import logs
from ..schemas.errors import NamyabError
from .metrics import Metrics

_FINISHING = 20.0  # seconds; supervisors commonly kill after 30


class StreamingJob:
    """Stands in for the worker's consumer and poller. The job ends when the worker does."""

    def __init__(
        self,
        runner: Runner,
        build: Callable[[beam.Pipeline], object],
        metrics: Metrics,
        is_stopping: Callable[[], bool],
    ) -> None:
        """`is_stopping`: the worker is, so that a step which waits for the store gives up."""
        self._is_stopping = is_stopping
        self._runner, self._build, self._metrics = runner, build, metrics
        self._changed, self._bundles = threading.Event(), Bundles()
        self._is_closing = False
        self._failure: Exception | None = None
        metrics.starting("runner")

    def run(self) -> None:
        name = self._runner.name.rpartition(".")[2]
        with self._bundles.watched(), self._runner.started(self._build) as job:
            self._metrics.recovered("runner")
            logs.event("job started", runner=name)
            threading.Thread(target=self._await_end, args=(job,), daemon=True).start()
            self._changed.wait()
            if not (self._is_closing or self._is_stopping()):
                raise self._failure or NamyabError(f"the job on {name} has ended")
            with suppress(Exception):  # Runners differ in how they say that it has ended already.
                job.cancel()

    def stop_reading(self) -> None:
        """What the job has read and not committed is read again by the next."""
        self._is_closing = True
        self._bundles.finish(_FINISHING)
        self._changed.set()

    def close(self) -> None:
        if not self._is_closing:
            self.stop_reading()

    def _await_end(self, job: Any) -> None:
        try:
            job.wait_until_finish()
        except Exception as error:
            self._failure = error
        finally:
            self._changed.set()
