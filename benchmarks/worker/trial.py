"""A topic, an index and a webhook of one trial's own, on the servers that the tests use."""

import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import batched
from pathlib import Path
from typing import Any

import psutil
from kafka import KafkaProducer
from rig import ROOT, WorkerProcess, encoded

from namyab.models.naming.namer import Namer
from namyab.monitoring.alerts.history import ALERTS
from namyab.monitoring.alerts.outbox import OUTBOX
from namyab.monitoring.alerts.raising import Alerter
from namyab.monitoring.alerts.settings import AlertSettings
from namyab.monitoring.register.storage import current_namer
from namyab.schemas.settings import Config
from namyab.stores import open_store

sys.path.append(str(ROOT / "tests"))
from support.broker import Broker
from support.receivers import SECRET, running_webhook
from support.search import temporary_index

_VARIABLES = ("NAMYAB_TEST_KAFKA", "NAMYAB_TEST_SEARCH_URL")
# By words, which mean the same whatever the register has learned by then.
_SETTINGS = """store = "{url}"
[watch]
{watch}
[kafka]
brokers = ["{broker}"]
topics = ["{topic}"]
group = "{topic}"
[alerts]
max_age = inf
secret = "{secret}"
receivers = [{{name = "hook", webhook = "{hook}"}}]
watchlists = [
  {{name = "oil", words = "نفتکش OR پالایشگاه", notify = ["hook"]}},
  {{name = "water", words = "سد OR خشکسالی", notify = ["hook"]}},
]
"""


class Trial:
    def __init__(self, stack: ExitStack, partitions: int, watch: str) -> None:
        if missing := [name for name in _VARIABLES if not os.environ.get(name)]:
            sys.exit(f"set {' and '.join(missing)}, as `make services` says")
        enter = stack.enter_context
        self.folder = Path(enter(tempfile.TemporaryDirectory(prefix="namyab-")))
        self.broker = enter(closing(Broker(os.environ["NAMYAB_TEST_KAFKA"])))
        self.topic, self.hook = self.broker.topic(partitions), enter(running_webhook())
        self.producer = enter(closing(KafkaProducer(bootstrap_servers=self.broker.address)))
        self.store = enter(open_store(url := enter(temporary_index())))
        self.config = self.folder / "namyab.toml"
        places = {"url": url, "broker": self.broker.address, "hook": self.hook.url}
        settings = _SETTINGS.format(**places, topic=self.topic, watch=watch, secret=SECRET)
        self.config.write_text(settings, encoding="utf-8")
        self.workers: list[WorkerProcess] = []
        self.sent = 0
        stack.callback(lambda: [worker.kill() for worker in self.workers])

    def publish(self, articles: Sequence[dict[str, Any] | bytes], partitions: int) -> None:
        """In turn, so that neighbours go to different partitions."""
        for some in batched(articles, 2_000):
            values = (it if isinstance(it, bytes) else encoded(it) for it in some)
            receipts = [
                self.producer.send(self.topic, value, partition=number % partitions)
                for number, value in enumerate(values, self.sent)
            ]
            self.sent += len(some)
            for receipt in receipts:
                receipt.get(120)

    def start(self, flags: Sequence[str] = (), prelude: str = "") -> WorkerProcess:
        log = self.folder / f"{len(self.workers)}.log"
        self.workers.append(WorkerProcess(self.config, log, prelude, flags))
        return self.workers[-1]

    def is_committed(self) -> bool:
        return self.broker.committed(self.topic) == self.sent

    def audit_alerts(self, worker: WorkerProcess) -> Counter[str]:
        """The webhook's, against those that the stored articles call for."""
        store = self.store
        worker.wait_for(lambda: not store.count_records(OUTBOX), pause=1)
        store.refresh()
        alerter = Alerter(store, Config(self.config).section("alerts", AlertSettings))
        articles = [stored.article for stored in store.scan()]
        due = alerter.alerts_for(articles, current_namer(store, Namer.load()))
        expected, got = {it.id for it in due.values()}, Counter(it["id"] for it in self.hook.alerts)
        raised = {record.id for record in store.records(ALERTS)}
        return Counter(
            {
                "alerts": len(expected),
                "alerts lost": len(expected - got.keys()),
                "alerts doubled": max(len(got.keys() - expected), len(raised - due.keys())),
                "deliveries repeated under one id": got.total() - len(got),
            }
        )


@contextmanager
def trial(partitions: int, watch: str = "") -> Iterator[Trial]:
    with ExitStack() as stack:
        yield Trial(stack, partitions, watch)


def processes(worker: WorkerProcess) -> list[psutil.Process]:
    """The worker's own, and then its runner's."""
    own = psutil.Process(worker.process.pid)
    return [own, *own.children(recursive=True)]


def cpu_seconds(worker: WorkerProcess) -> float:
    seconds = 0.0
    for process in processes(worker):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:2])
    return seconds


def show(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
