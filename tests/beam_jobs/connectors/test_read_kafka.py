"""Topics through pipelines of a user's own, on Prism."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing

import apache_beam as beam
import pytest
from kafka import KafkaProducer

from namyab.beam_jobs import Annotate, RaiseAlerts, ReadFiles, ReadKafka, WriteArticles
from namyab.beam_jobs.connectors import kafka
from namyab.beam_jobs.runners import LOCAL
from namyab.monitoring.alerts.raising import Alerter
from namyab.schemas import Article, NamyabError
from namyab.stores import open_store
from namyab.stores.consumer_group import own_group
from support.pipelines import letters, record, stored, write_lines
from support.search import temporary_index
from support.shared import ROOT
from support.streaming import collect, prism_path, streaming
from support.watching import configure, until

pytest_plugins = ["support.broker", "support.site"]
WATCHLIST = '[alerts]\nwatchlists = [{name = "city", entities = ["تهران"]}]'
REPORT = "وزیر نیرو در تهران گفت سد تازه پس از دوازده سال کار آبگیری می‌شود و آب روستاها را می‌دهد."


@pytest.fixture(autouse=True)
def _look_often(monkeypatch):
    monkeypatch.setattr(kafka, "_DISCOVER_EVERY", 0.5)
    monkeypatch.setattr(kafka, "_LOOK_EVERY", 0.5)


def address(broker, topic):
    return f"kafka://{broker.address}/{topic}"


def test_topics_and_files_into_a_store_and_its_alerts(broker):
    configure(WATCHLIST)
    topic, alerts = broker.topic(2), []
    copies = [{"id": f"copy-{n}", "source": f"{n}.example", "body": REPORT} for n in range(4)]
    broker.send(topic, [*copies, b"{", *map(record, range(20))])
    archive = write_lines("old.jsonl", [record(100)])
    with temporary_index() as url, open_store(url) as store:
        store.delete([Article(id="7", source="test").uid])
        group = own_group(store)

        def build(pipeline):
            _ = (
                (pipeline | ReadKafka(address(broker, topic)), pipeline | ReadFiles([archive]))
                | beam.Flatten()
                | Annotate()
                | WriteArticles(url)
                | RaiseAlerts(url)
                | collect(alerts)
            )

        with streaming(build):
            until(lambda: broker.committed(group) == 25 and "100" in stored(url) and alerts)
        articles, [letter] = stored(url), letters(url)
    assert len(articles) == 24
    assert all("تهران" in [e.text for e in it.entities] for it in articles.values())
    assert [alert.story for alert in alerts] == [articles["copy-3"].story]
    assert (letter.raw, letter.origin.rpartition("/")[0]) == ("{", address(broker, topic))


def test_nothing_is_committed_and_little_is_read_while_a_later_stage_hangs(broker, monkeypatch):
    """Prism finalises the source's bundle as soon as its articles have reached the Reshuffle."""
    configure(WATCHLIST)
    topic, read, looks = broker.topic(), [], []
    broker.send(topic, map(record, range(900)))
    release, raise_for, commit = threading.Event(), Alerter.raise_for, kafka._ReadPartition._commit
    monkeypatch.setattr(kafka, "_AHEAD", 1)
    monkeypatch.setattr(Alerter, "raise_for", lambda *args: release.wait(90) and raise_for(*args))
    monkeypatch.setattr(kafka._ReadPartition, "_commit", lambda *a: looks.append(1) or commit(*a))

    def build(pipeline):
        articles = pipeline | ReadKafka(address(broker, topic), group=topic)
        _ = articles | collect(read)
        _ = articles | beam.Reshuffle() | WriteArticles("namyab.db") | RaiseAlerts("namyab.db")

    with streaming(build), open_store("namyab.db") as store:
        until(lambda: store.count() >= 200)
        before = len(looks)
        until(lambda: len(looks) > before + 3)
        assert broker.committed(topic) == 0
        assert len(read) < 600
        release.set()
        until(lambda: broker.committed(topic) == 900)
        assert store.count() == 900


def test_a_filter_of_one_s_own_and_a_restart(broker):
    topic, seen = broker.topic(), []

    def build(pipeline):
        articles = pipeline | ReadKafka(address(broker, topic), group=topic)
        _ = articles | collect(seen)
        _ = articles | beam.Filter(lambda it: int(it.id) % 2) | Annotate() | WriteArticles("a.db")

    for first in (0, 4):
        broker.send(topic, map(record, range(first, first + 4)))
        with streaming(build):
            until(lambda: broker.committed(topic) == first + 4)  # noqa: B023
    assert [article.id for article in seen] == list("01234567")
    assert sorted(stored("a.db")) == list("1357")


def test_new_partitions_and_windows_by_the_messages_times(broker):
    topic, windows, hour = broker.topic(), [], int(time.time()) // 3600 - 5

    def build(pipeline):
        _ = (
            pipeline
            | ReadKafka(address(broker, topic))
            | Annotate()
            | beam.WindowInto(beam.window.FixedWindows(3600))
            | beam.GroupBy(lambda _: 0)
            | beam.MapTuple(lambda _, found: sorted(article.id for article in found))
            | collect(windows)
        )
        _ = pipeline | "again" >> ReadKafka(address(broker, topic)) | "all" >> collect(everything)

    everything = []
    with closing(KafkaProducer(bootstrap_servers=broker.address)) as producer:
        for n, hours in enumerate((0, 0.5, 2)):
            at = int((hour + hours) * 3_600_000)
            producer.send(topic, json.dumps(record(n)).encode(), timestamp_ms=at).get(30)
    with streaming(build):
        until(lambda: len(windows) == 2)
        broker.admin.create_partitions({topic: 2})
        until(lambda: len(broker.admin.describe_topics([topic])[0]["partitions"]) == 2)
        broker.send(topic, [record(3)], partition=1)
        until(lambda: len(everything) == 4)
    assert sorted(windows) == [["0", "1"], ["2"]]


def test_the_example_stores_all_but_advertisements_and_counts_people(broker, tmp_path):
    topic, body, printed = broker.topic(), "مریم احمدی دیروز به یزد رفت.", tmp_path / "printed"
    with closing(KafkaProducer(bootstrap_servers=broker.address)) as producer:
        for n, category in enumerate(("آگهی", "شهر", "کشور")):
            message = json.dumps(record(n, title="", body=body, category=category)).encode()
            producer.send(topic, message, timestamp_ms=int(time.time() // 60 - 9) * 60_000).get(30)
    flags = ["--runner", "PrismRunner", f"--prism_location={prism_path()}"]
    command = [sys.executable, ROOT / "examples/pipeline.py", address(broker, topic), "a.db"]
    with printed.open("w") as out:
        process = subprocess.Popen([*command, *flags], stdout=out, start_new_session=True)
    try:
        until(lambda: "مریم" in printed.read_text() or process.poll() is not None, 120)
    finally:
        os.killpg(process.pid, signal.SIGKILL)  # with its Prism
        process.wait()
    assert "2 مریم احمدی" in printed.read_text().splitlines()
    assert sorted(stored("a.db")) == ["1", "2"]


def test_markers_of_transactions_are_committed_too(broker):
    topic = broker.topic()
    with closing(KafkaProducer(bootstrap_servers=broker.address, transactional_id=topic)) as one:
        one.init_transactions()
        for number, end in enumerate((one.commit_transaction, one.abort_transaction) * 2):
            one.begin_transaction()
            one.send(topic, json.dumps(record(number)).encode()).get(30)
            end()
    read = ReadKafka(address(broker, topic), group=topic)
    with streaming(lambda pipeline: pipeline | read | WriteArticles("namyab.db")):
        until(lambda: broker.committed(topic) == 8)
    assert sorted(stored()) == ["0", "2"]


@pytest.mark.parametrize(
    ("runner", "message"),
    [(LOCAL, "never ends"), ("PrismRunner", "go install"), (None, "go install")],
)
def test_a_runner_that_would_hang_is_refused(runner, message, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NamyabError, match=message):
        _ = beam.Pipeline(runner, argv=[]) | ReadKafka("kafka://127.0.0.1:9092/news")


def test_a_job_outlasts_the_time_out_for_reaching_its_server(site):
    def read(*flags):
        pipeline = beam.Pipeline("PortableRunner", argv=["--job_server_timeout=1", *flags])
        _ = pipeline | ReadKafka("kafka://127.0.0.1:9092/news")
        return pipeline.options.get_all_options()["job_server_timeout"]

    assert read() > 365 * 86_400
    with pytest.raises(NamyabError, match="no job server answers"):
        read(f"--job_endpoint={site.url.removeprefix('http://')}")
