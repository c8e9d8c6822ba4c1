"""`namyab watch --runner`, and benchmarks/worker/streaming.py in short."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC

import httpx
import pytest

from namyab.cli import main
from namyab.monitoring.alerts.settings import AlertSettings
from namyab.monitoring.health.status import Health
from namyab.stores import open_store
from namyab.stores.consumer_group import own_group
from support.broker import shared_address
from support.pipelines import record
from support.receivers import SECRET, running_webhook
from support.released import shuffled_reports
from support.search import free_port, server_url, temporary_index
from support.shared import ROOT
from support.site import page, rss
from support.streaming import prism_path
from support.watching import configure, until

LONG = "وزیر نیرو در تهران گفت سد تازه پس از دوازده سال کار آبگیری می‌شود. " * 5
SETTINGS = """[watch]
allow_networks = ["127.0.0.1"]
[alerts]
secret = "{secret}"
receivers = [{{name = "hook", webhook = "{hook}"}}]
watchlists = [{{name = "city", entities = ["تهران"], notify = ["hook"]}}]
"""


@contextmanager
def on_prism(log, *arguments):
    """The command, which must end well on SIGTERM."""
    flags = ["--runner", "PrismRunner", f"--prism_location={prism_path()}"]
    with log.open("w") as stream:
        command = [sys.executable, "-m", "namyab", "watch", *arguments, *flags]
        process = subprocess.Popen(command, stderr=stream)
        try:
            yield process
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0, log.read_text()
        finally:
            process.kill()


def events_of(log):
    return [json.loads(line)["event"] for line in log.read_text().splitlines()]


def test_a_feed_and_a_topic_reach_the_webhook_and_beam_gets_its_options(
    site, broker, store, tmp_path
):
    site.routes["/rss"] = rss((f"{site.url}/news/1", "افتتاح بزرگراه تازه"))
    site.routes["/news/1"] = page("افتتاح بزرگراه تازه", "این بزرگراه دیروز در تهران باز شد.")
    broker.send(topic := broker.topic(), [{"id": 1, "body": "نشست وزیران در تهران بود."}, b"{"])
    sources = [f"{site.url}/rss", f"kafka://{broker.address}/{topic}"]
    with running_webhook() as hook:
        configure(SETTINGS.format(secret=SECRET, hook=hook.url))
        with on_prism(log := tmp_path / "log", *sources) as process:
            until(lambda: len(hook.alerts) == 2 or process.poll() is not None, 120)
    events = events_of(log)
    assert (events.count("dead letter"), events[-1]) == (1, "stopped")
    assert [(it.article.extent, bool(it.article.story)) for it in store.scan()] == [
        ("full", True)
    ] * 2


def test_stopped_while_the_store_takes_nothing_it_commits_nothing_and_logs_only_json(
    broker, tmp_path
):
    broker.send(topic := broker.topic(), [{"id": 1, "body": "نشست وزیران در تهران بود."}])
    with temporary_index() as url, open_store(url) as store:
        httpx.put(f"{url}/_block/write", trust_env=False).raise_for_status()
        source, log = f"kafka://{broker.address}/{topic}", tmp_path / "log"
        with on_prism(log, source, "--store", url) as process:
            until(lambda: "read-only" in log.read_text() or process.poll() is not None, 120)
        assert broker.committed(own_group(store)) == 0
    assert events_of(log)[-1] == "stopped"


def test_stopped_in_a_backlog_it_warns_of_nothing_and_loses_nothing(broker, store, tmp_path):
    configure("[watch]\nbatch_size = 20")
    broker.send(topic := broker.topic(4), (record(n, body=f"{n} {LONG}") for n in range(2000)))
    with on_prism(log := tmp_path / "log", f"kafka://{broker.address}/{topic}") as process:
        until(lambda: '"batch"' in log.read_text() or process.poll() is not None, 120)
    lines = list(map(json.loads, log.read_text().splitlines()))
    assert {line["level"] for line in lines} == {"info"}
    assert lines[-1]["event"] == "stopped"
    assert 0 < sum(line.get("created", 0) for line in lines) == store.count() < 2000
    with on_prism(log, f"kafka://{broker.address}/{topic}") as process:
        until(lambda: store.count() == 2000 or process.poll() is not None, 120)


@pytest.mark.parametrize(
    ("is_up", "status", "code"), [(False, 503, "worker_waiting"), (True, 200, "topic_unreadable")]
)
def test_a_dead_broker_and_a_missing_topic_are_problems(is_up, status, code, broker, tmp_path):
    configure("[kafka]\ntimeout = 1")
    address = broker.address if is_up else f"127.0.0.1:{free_port()}"
    source, listen = f"kafka://{address}/gone,{broker.topic()}", f"127.0.0.1:{free_port()}"
    with open_store() as store, on_prism(log := tmp_path / "log", source, "--listen", listen):
        until(lambda: "job started" in log.read_text(), 120)
        until(lambda: code in [it.code for it in Health(store, AlertSettings(), UTC).problems()])
        with httpx.Client(base_url=f"http://{listen}", trust_env=False) as client:
            assert client.get("/readyz").status_code == status
            assert ("namyab_kafka_lag{" in client.get("/metrics").text) == is_up


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--stor=a.db", "--stor is no option of namyab"),
        ("--runner DirectRunner", "never ends"),
        ("--runner PrismRunner --prism_location=gone", "gone is no program"),
        ("--runner PrismRunner --job_endpont=here:1", "no option of namyab or of Beam"),
        ("--runner PrismRuner", "PrismRuner is no runner"),
        ("--runner FlinkRunner", "cannot use the SQLite store"),
    ],
)
def test_a_runner_that_cannot_work_is_refused_at_once(flags, message, site, capsys):
    assert main(["watch", f"{site.url}/rss", *flags.split()]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "outcome"),
    [("same", "entities or quotes: 0"), ("kills --kills 2", " 0 articles lost")],
)
def test_it_stores_what_the_default_worker_does_and_outlives_kills(options, outcome, tmp_path):
    _ = shared_address(), server_url(), prism_path()
    shuffled_reports(tmp_path, 200)
    command = [sys.executable, ROOT / "benchmarks/worker/streaming.py", *options.split()]
    run = subprocess.run(
        [*command, "--articles=200", "--news", tmp_path], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert outcome in run.stdout
    assert " 0 alerts," not in run.stdout
