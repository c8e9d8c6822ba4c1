"""What keeps a job on Prism from wasting the processor. benchmarks/worker/streaming.py times it."""

import time
from functools import partial

import apache_beam as beam
import pytest
from apache_beam.metrics.metric import Metrics
from apache_beam.runners.worker.bundle_processor import DATA_OUTPUT_URN, BundleProcessor

from namyab.beam_jobs import Annotate
from namyab.beam_jobs.runners import Runner
from namyab.beam_jobs.secrets import Local
from namyab.stores import StoreSettings
from support.streaming import prism_path

FINITE = partial(Runner.choose, workers=None)


def run(choose, steps):
    """The job's counters."""
    runner = choose("PrismRunner", [f"--prism_location={prism_path()}"], store=StoreSettings())
    with runner.started(lambda pipeline: steps(pipeline | beam.Create(["{"]))) as job:
        job.wait_until_finish()
        return {it.key.metric.name: it.result for it in job.metrics().query()["counters"]}


@pytest.mark.parametrize(("choose", "is_asked"), [(Runner.choose_streaming, False), (FINITE, True)])
def test_the_streaming_job_gives_its_metrics_only_when_a_bundle_ends(choose, is_asked, monkeypatch):
    gather, gathered, meanwhile = BundleProcessor.monitoring_infos, [], []
    monkeypatch.setattr(
        BundleProcessor, "monitoring_infos", lambda it: gathered.append(it) or gather(it)
    )

    def slow(_element, lists):
        before = len(lists.value[0])
        Metrics.counter("test", "slow").inc()
        time.sleep(1.5)
        lists.value[1].extend(lists.value[0][before:])

    counters = run(choose, lambda parts: parts | beam.Map(slow, Local((gathered, meanwhile))))
    assert (bool(meanwhile), counters["slow"]) == (is_asked, 1)


def test_the_stage_that_tags_has_an_output(monkeypatch):
    process, stages = BundleProcessor.process_bundle, []

    def noted(processor, *args):
        stages.append(processor.process_bundle_descriptor.transforms.values())
        return process(processor, *args)

    monkeypatch.setattr(BundleProcessor, "process_bundle", noted)
    run(FINITE, lambda parts: parts | Annotate())
    tagging = [steps for steps in stages if any("bilstm" in it.unique_name for it in steps)]
    assert {any(it.spec.urn == DATA_OUTPUT_URN for it in steps) for steps in tagging} == {True}
