"""The tagger's stages, each a named step."""

from collections.abc import Sequence
from typing import Any

import apache_beam as beam
from msgspec.structs import replace

from ...models import Recognizer
from ...models.stages import STAGES, Analysis, run_stages
from ...schemas import Article, NamyabError
from ..batch import Batch, Entry, State
from ..job import Job
from ..prism import keep_from_spinning
from .step import BatchStep

_PLAIN = Article(id="plain", body="نشست امروز در تهران برگزار شد.")


class Tag(beam.PTransform):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job

    def expand(self, input_or_inputs: Any) -> Any:
        batches = input_or_inputs
        for number, stage in enumerate(STAGES):
            batches = batches | stage.name >> beam.ParDo(RunStage(self._job, number))
        keep_from_spinning(batches)
        return batches


class RunStage(BatchStep):
    def __init__(self, job: Job, number: int) -> None:
        super().__init__(job)
        self._number = number

    def run(self, batch: Batch) -> Batch:
        return run_stage(self.resources.recognizer, batch, self._number)


def run_stage(recognizer: Recognizer, batch: Batch, number: int) -> Batch:
    if not (entries := batch.having(State.READ)):
        return batch
    try:
        analysis = batch.analysis or Analysis([entry.article for entry in entries])
        analysis = STAGES[number].run(recognizer, analysis)
    except Exception:
        batch = batch.replacing([State.READ], _tried_alone(recognizer, entries, number))
        entries = batch.having(State.READ)
        analysis = _through(recognizer, [entry.article for entry in entries], number)
    if number == len(STAGES) - 1:
        tagged = (e.to(State.TAGGED, a) for e, a in zip(entries, analysis.articles, strict=True))
        batch, analysis = batch.replacing([State.READ], tagged), None
    return replace(batch, analysis=analysis)


def _tried_alone(recognizer: Recognizer, entries: Sequence[Entry], number: int) -> list[Entry]:
    """Fails the articles at fault. A broken model is no article's fault."""
    stage, tried = STAGES[number].name, []
    try:
        _through(recognizer, [_PLAIN], number)
    except Exception as error:
        raise NamyabError(f"the stage {stage} fails on any text: {_cause(error)}") from error
    for entry in entries:
        try:
            _through(recognizer, [entry.article], number)
            tried.append(entry)
        except Exception as error:
            tried.append(entry.failed(stage, _cause(error)))
    return tried


def _through(recognizer: Recognizer, articles: Sequence[Article], last: int) -> Analysis:
    return run_stages(recognizer, Analysis(articles), STAGES[: last + 1])


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, NamyabError) else f"{type(error).__name__}: {error}"
