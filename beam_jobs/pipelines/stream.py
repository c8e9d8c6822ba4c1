"""The worker's steps as one pipeline that never ends, for a runner that streams."""

from collections.abc import Callable, Iterator, Mapping

import apache_beam as beam
from apache_beam.pvalue import PValue

from ..batch import Batch
from ..connectors.receipts import Ledger
from ..connectors.wiring import confirm
from ..job import Job
from ..secrets import Local
from ..transforms.step import Step

type Report = Callable[[Batch], None]


def stream(
    sources: Mapping[str, beam.PTransform],
    steps: Callable[[Job, PValue], PValue],
    job: Job,
    report: Report,
    is_stopping: Callable[[], bool],
    pipeline: beam.Pipeline,
) -> None:
    """`sources` give batches. `report` and `is_stopping` act on those in this process."""
    read = [pipeline | name >> source for name, source in sources.items()]
    batches = read[0] if len(read) == 1 else read | "join" >> beam.Flatten()
    batches |= "unless stopping" >> beam.ParDo(_UnlessStopping(job, Local(is_stopping)))
    _ = confirm(steps(job, batches), Ledger(job)) | "report" >> beam.Map(_report, Local(report))


class _UnlessStopping(Step):
    """A bundle may hold minutes of work. What it drops gets no receipt, and so is read again."""

    def __init__(self, job: Job, is_stopping: Local) -> None:
        super().__init__(job)
        self._is_stopping = is_stopping

    def process(self, batch: Batch) -> Iterator[Batch]:
        if not (self._is_stopping.value and self._is_stopping.value()):
            yield batch


def _report(batch: Batch, report: Local) -> None:
    if report.value:
        report.value(batch)
