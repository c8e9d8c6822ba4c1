"""Files, a store and its alerts, each alone and together, in pipelines that end."""

import gzip
import os
from collections import Counter
from pathlib import Path

import apache_beam as beam
import pytest

from namyab.beam_jobs import Annotate, RaiseAlerts, ReadFiles, WriteArticles
from namyab.beam_jobs.runners import LOCAL
from namyab.cli import main
from namyab.models import Recognizer
from namyab.schemas import Article, DeadLetter, NamyabError
from namyab.stores import open_store
from support.pipelines import letters, record, stored, write_lines
from support.streaming import collect
from support.watching import configure

BODY = "وزیر نیرو در تهران گفت سد تازه پس از دوازده سال کار آبگیری می‌شود و آب روستاها را می‌دهد."


def run(transform):
    """Its output, and its counters."""
    pipeline, output = beam.Pipeline(LOCAL), []
    _ = pipeline | transform | collect(output)
    sums = Counter()
    for counter in pipeline.run().metrics().query()["counters"]:
        sums[counter.key.metric.name] += counter.result
    return output, sums


@pytest.mark.parametrize("name", ["news.jsonl", "news.jsonl.gz"])
def test_one_file_is_cut_into_parts_and_read_once(name):
    configure("[ingest]\npart_bytes = 1024")
    lines = Path(write_lines("lines", [*map(record, range(200)), "{"])).read_bytes()
    Path(name).write_bytes(gzip.compress(lines) if name.endswith("gz") else lines)
    found, counters = run(ReadFiles(name))
    assert sorted(int(it.id) for it in found if isinstance(it, Article)) == list(range(200))
    assert [it.position for it in found if isinstance(it, DeadLetter)] == [201]
    assert counters["parts"] > 4


def test_a_file_that_breaks_off_gives_one_dead_letter_and_a_missing_one_an_error():
    configure("[ingest]\npart_bytes = 1024")
    lines = Path(write_lines("lines", map(record, range(2000)))).read_bytes()
    Path("cut.jsonl.gz").write_bytes(gzip.compress(lines)[:-2000])
    [letter] = [it for it in run(ReadFiles(["cut.jsonl.gz"]))[0] if isinstance(it, DeadLetter)]
    assert (letter.stage, Path(letter.origin).name) == ("read", "cut.jsonl.gz")
    with pytest.raises(NamyabError, match="no such file"):
        run(ReadFiles(["gone.jsonl"]))


def test_it_stores_what_ingest_does_and_loads_the_model_once(monkeypatch):
    archive = write_lines("news.jsonl", [*map(record, range(5)), "{"])
    assert main(["ingest", archive, "--store", "ingested.db"]) == 1
    loads, load = [], Recognizer.load
    monkeypatch.setattr(Recognizer, "load", lambda *args: loads.append(1) or load(*args))
    written, sums = run(ReadFiles([archive]) | Annotate() | WriteArticles("namyab.db"))
    assert (sums["received"], sums["stored"], sums["dead_letters"]) == (6, 5, 1)
    ours, theirs = stored(), stored("ingested.db")
    for field in ("entities", "story", "model", "naming"):
        assert [getattr(it, field) for it in ours.values()] == [
            getattr(it, field) for it in theirs.values()
        ]
    assert {it.id: it.story for it in written if type(it) is Article} == {
        id: it.story for id, it in ours.items()
    }
    assert [it for it in written if isinstance(it, DeadLetter)] == letters()
    assert len(loads) == 1


def test_an_old_file_undoes_no_edit_and_brings_back_nothing_deleted():
    old = write_lines("old.jsonl", [record(1), record(2)])
    os.utime(old, (1e9, 1e9))
    assert main(["ingest", write_lines("new.jsonl", [record(1, body=BODY)])]) == 0
    with open_store() as store:
        store.delete([Article(id="2", source="test").uid])
    [written], _ = run(ReadFiles(old) | WriteArticles("namyab.db"))
    assert written == stored()["1"]
    assert written.body == BODY


def test_alerts_alone_come_once_for_a_story():
    assert main(["ingest", write_lines("news.jsonl", [record(1)])]) == 0
    assert main(["watchlist", "add", "city", "--entity", "تهران"]) == 0
    copies = [{"id": 1, "source": f"{n}.example", "body": BODY} for n in range(3)]
    [alert], counters = run(beam.Create([*copies, "{"]) | RaiseAlerts("namyab.db"))
    assert (alert.watchlist, alert.entity.text, counters["alerts"]) == ("city", "تهران", 1)
    assert run(beam.Create(copies) | WriteArticles("namyab.db") | RaiseAlerts("namyab.db"))[0] == []
