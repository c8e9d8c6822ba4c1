"""`namyab watch --runner PrismRunner` beside the default worker, from Kafka into Elasticsearch.

same:  both store the same articles and entities, and send one alert a story and watchlist
rate:  articles a second through a backlog, in turns
kills: kill -9, of Prism and of the worker in turn, loses and doubles nothing
soak:  memory, and the time from publishing to searchable, at a steady rate

It needs the tests' three NAMYAB_TEST_ variables. The exit status is 1 if an aim is missed.
"""

import argparse
import os
import random
import statistics
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from rig import NEWS, WorkerProcess, real_articles, until
from trial import Trial, cpu_seconds, processes, show, trial

from namyab.schemas.article import digest
from namyab.stores import Query

type Articles = list[dict[str, Any]]

PARTITIONS = 4
PRISM = ("--runner=PrismRunner", f"--prism_location={os.environ.get('NAMYAB_TEST_PRISM', 'prism')}")
SIDES = {"default": (), "Prism": PRISM}
# What is learned on the way depends on the clock, so two runs of one worker would differ too.
NO_LEARNING = """
from namyab.monitoring.register.learning.recent import RecentLearner
RecentLearner.observe = lambda *_: None
"""


def drain(one: Trial, worker: WorkerProcess) -> tuple[float, float]:
    """Articles a second once the model is loaded, by the clock and by CPU time."""
    worker.wait_for(lambda: worker.events("started"))
    began, used = time.monotonic(), cpu_seconds(worker)
    for part in range(1, 11):  # Each wait has a time limit.
        goal = one.sent * part / 10
        worker.wait_for(lambda n=goal: sum(it["read"] for it in worker.events("batch")) >= n, 0.5)
    rates = one.sent / (time.monotonic() - began), one.sent / (cpu_seconds(worker) - used)
    worker.wait_for(one.is_committed)
    return rates


def same(articles: Articles, _options: argparse.Namespace) -> bool:
    stored, is_met = [], True
    for side, flags in SIDES.items():
        with trial(PARTITIONS) as one:
            one.publish(articles, PARTITIONS)
            worker = one.start(flags, NO_LEARNING)
            wall, cpu = drain(one, worker)
            counts = one.audit_alerts(worker)
            worker.terminate()
            found = [it.article for it in one.store.scan()]
            counts["dead letters"] = one.store.count_dead_letters()
        parts = ((a.uid, (a.title, a.summary, a.body, a.entities, a.quotes)) for a in found)
        stored.append({uid: digest(msgspec.json.encode(part).decode()) for uid, part in parts})
        counts["articles"], counts["stories"] = len(found), len({it.story for it in found})
        counts["entities"] = sum(len(article.entities) for article in found)
        print(f"{side}: {show(counts)}; {wall:.0f} a second, {cpu:.0f} a CPU second", flush=True)
        is_met &= not (counts["alerts lost"] or counts["alerts doubled"])
    differing = {uid for uid, _ in stored[0].items() ^ stored[1].items()}
    print(f"articles that differ in text, entities or quotes: {len(differing):,}")
    return is_met and not differing


def rate(articles: Articles, options: argparse.Namespace) -> bool:
    ratios, partitions = [], options.partitions
    for _ in range(options.rounds):
        rates = []
        for side, flags in SIDES.items():
            with trial(partitions) as one:
                one.publish(articles, partitions)
                wall, cpu = drain(one, one.start(flags))
            rates.append((wall, cpu))
            print(f"{side}: {wall:.0f} a second, {cpu:.0f} a CPU second", flush=True)
        ratios.append([ours / theirs for theirs, ours in zip(*rates, strict=True)])
    wall, cpu = map(statistics.median, zip(*ratios, strict=True))
    print(f"Prism has {wall:.0%} of the default's rate by the clock, and {cpu:.0%} by CPU time")
    return wall >= 0.7


def kills(articles: Articles, options: argparse.Namespace) -> bool:
    """Each run gets more to read, and is killed just after it has stored some."""
    rng, counts, runs = random.Random(1), Counter(), options.kills + 1
    with trial(PARTITIONS, "batch_size = 20") as one:
        for number in range(runs):
            one.publish([*articles[number::runs], b"{"], PARTITIONS)
            worker = one.start(PRISM)
            if number < options.kills:
                worker.wait_for(lambda w=worker: any("created" in it for it in w.events("batch")))
                time.sleep(rng.uniform(0, 0.8))
                counts["kills at work"] += not one.is_committed()
                _kill(worker, runner=number % 2 == 0)
        worker.wait_for(one.is_committed)
        counts.update(one.audit_alerts(worker))
        worker.terminate()
        batches = [batch for it in one.workers for batch in it.events("batch")]
        counts["read again"] = sum(batch.get("unchanged", 0) for batch in batches)
        stored = list(one.store.scan())
        whole = {it.article.id for it in stored if it.article.story and it.article.model}
        counts["articles lost"] = len({it["id"] for it in articles} - whole)
        counts["articles doubled"] = (
            len(stored) - len(whole) + sum(len(it.revisions) for it in stored)
        )
        counts["dead letters amiss"] = abs(one.store.count_dead_letters() - runs)
    print(f"{options.kills} kills, {len(articles):,} articles: {show(counts)}")
    return not any(n for name, n in counts.items() if name.endswith(("lost", "doubled", "amiss")))


def _kill(worker: WorkerProcess, runner: bool) -> None:
    """Neither may outlive the other."""
    [prism] = [it for it in processes(worker) if it.name() == Path(PRISM[1]).name]
    prism.kill() if runner else worker.kill()
    until(
        lambda: worker.has_ended() and not (prism.is_running() and prism.status() != "zombie"), 60
    )


def soak(articles: Articles, options: argparse.Namespace) -> bool:
    """Each article has its own source, by which a search finds it."""
    waiting: dict[str, float] = {}
    delays: list[float] = []
    memory: list[tuple[float, float]] = []
    with trial(PARTITIONS) as one:
        worker = one.start(SIDES[options.side])
        one.publish(articles[:PARTITIONS], PARTITIONS)
        for number in range(options.backlogs):
            backlog = real_articles(None, random.Random(number), options.news)
            live = {"published": datetime.now().astimezone().isoformat()}
            backlog = [it | live | {"id": f"{number}-{it['id']}"} for it in backlog]
            one.publish(backlog, PARTITIONS)
            worker.wait_for(one.is_committed, pause=1)
            own, runner = _megabytes(worker)
            print(f"{one.sent:,} articles: {own:.0f} MB, runner {runner:.0f} MB", flush=True)
        worker.wait_for(one.is_committed)
        articles, began, used = articles[PARTITIONS:], time.monotonic(), cpu_seconds(worker)

        def publish() -> None:
            for number, article in enumerate(articles):
                time.sleep(max(0.0, began + number / options.rate - time.monotonic()))
                waiting[f"s{number}"] = time.monotonic()
                one.publish([article | {"source": f"s{number}"}], PARTITIONS)

        def all_found() -> bool:
            if sources := tuple(waiting):
                for hit in one.store.search(Query(sources=sources), size=200, facets=()).hits:
                    delays.append(time.monotonic() - waiting.pop(hit.article.source))
            if len(delays) * 6 >= len(articles) * (len(memory) + 1):
                own, runner = _megabytes(worker)
                memory.append((own, runner))
                print(
                    f"{time.monotonic() - began:.0f} s: {own:.0f} MB, runner {runner:.0f} MB;"
                    f" {_percentiles(delays[-len(articles) // 6 :])};"
                    f" load {os.getloadavg()[1]:.1f}",
                    flush=True,
                )
            return len(delays) == len(articles)

        threading.Thread(target=publish, daemon=True).start()
        for part in range(1, 7):  # Each wait has a time limit.
            worker.wait_for(lambda n=part: all_found() or len(memory) > n, pause=0.2)
        cores = (cpu_seconds(worker) - used) / (time.monotonic() - began)
        worker.terminate()
    print(f"{len(delays):,} articles on {cores:.2f} cores: {_percentiles(delays)}")
    return _p95(delays) < 2 and sum(memory[-1]) < 1.05 * sum(memory[1])


def _megabytes(worker: WorkerProcess) -> tuple[float, float]:
    own, *runner = (it.memory_info().rss / 1e6 for it in processes(worker))
    return own, sum(runner)


def _p95(delays: list[float]) -> float:
    return statistics.quantiles(delays, n=20, method="inclusive")[-1]


def _percentiles(delays: list[float]) -> str:
    return f"median {statistics.median(delays):.2f} s, p95 {_p95(delays):.2f} s"


MODES: dict[str, tuple[Callable[[Articles, argparse.Namespace], bool], int | None]] = {
    "same": (same, None),
    "rate": (rate, 10_000),
    "kills": (kills, 8_400),
    "soak": (soak, 3_604),
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mode", choices=MODES)
    parser.add_argument("--articles", type=int)
    parser.add_argument("--news", type=Path, default=NEWS, help="a folder of .jsonl.xz files")
    parser.add_argument("--rounds", type=int, default=3, help="for rate")
    parser.add_argument("--partitions", type=int, default=PARTITIONS, help="for rate")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--rate", type=float, default=2, help="articles a second, for soak")
    parser.add_argument(
        "--backlogs", type=int, default=0, help="times to send all the news, dated now, before soak"
    )
    parser.add_argument("--side", choices=SIDES, default="Prism", help="for soak")
    options = parser.parse_args()
    os.environ["no_proxy"] = "*"
    run, count = MODES[options.mode]
    articles = real_articles(options.articles or count, random.Random(1), options.news)
    return int(not run(articles, options))


if __name__ == "__main__":
    sys.exit(main())
