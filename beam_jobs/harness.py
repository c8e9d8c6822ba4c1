"""Beam's harness, which runs a job's bundles. These reach it only where it is in this process."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.common import WorkCancelledException
from apache_beam.runners.worker.sdk_worker import SdkWorker


class Bundles:
    """A cancelled job's bundles run on, and one that is tagging would abort the process's exit."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running: set[int] = set()  # their threads
        self._may_begin = True

    @contextmanager
    def watched(self) -> Iterator[None]:
        process, ended = SdkWorker.process_bundle, threading.Event()

        def counted(*args: Any) -> Any:
            if not self._begin():
                ended.wait()  # Refusing it now would fail the job under the others.
                raise WorkCancelledException("the job has ended")
            try:
                return process(*args)
            finally:
                with self._changed:
                    self._running.remove(threading.get_ident())
                    self._changed.notify_all()

        try:
            with _replaced("process_bundle", counted):
                yield
        finally:
            ended.set()

    def finish(self, seconds: float) -> None:
        """Lets no more begin, and waits so long for those that have, but for the caller's own."""
        with self._changed:
            self._may_begin = False
            self._changed.wait_for(lambda: self._running <= {threading.get_ident()}, seconds)

    def _begin(self) -> bool:
        with self._changed:
            if self._may_begin:
                self._running.add(threading.get_ident())
            return self._may_begin


def without_progress_reports() -> AbstractContextManager[None]:
    """Prism asks each bundle for its steps' metrics ten times a second, until it is refused, and
    the answers take a quarter of this process. It needs them only to split bundles."""

    def refuse(_worker: SdkWorker, _request: object, instruction_id: str) -> Any:
        return beam_fn_api_pb2.InstructionResponse(instruction_id=instruction_id, error="not told")

    return _replaced("process_bundle_progress", refuse)


@contextmanager
def _replaced(instruction: str, handler: Callable[..., Any]) -> Iterator[None]:
    """Beam has no hook for these. It looks each up by the Fn API's name for the instruction."""
    own = getattr(SdkWorker, instruction)
    setattr(SdkWorker, instruction, handler)
    try:
        yield
    finally:
        setattr(SdkWorker, instruction, own)
