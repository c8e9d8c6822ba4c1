import json

import pytest

from namyab.cli import main
from namyab.schemas import DeadLetter
from namyab.stores import Outcome, WriteResult, open_store

BROKEN = DeadLetter(raw="{", origin="a.jsonl", position=2, stage="parse", cause="not\nJSON")
MENDED = DeadLetter(raw='{"body": "خبر"}', origin="kafka://k/t/0", stage="write", cause="mapping")


@pytest.fixture
def store():
    with open_store("namyab.db") as store:
        store.add_dead_letters([BROKEN, MENDED])
        yield store


def test_list(store, capsys):
    assert main(["failed", "list", "--stage", "parse"]) == 0
    [line] = capsys.readouterr().out.splitlines()
    assert line.startswith(BROKEN.id[:12])
    assert line.endswith("parse  a.jsonl:2  not JSON")
    main(["failed", "list", "--json", "--origin", "kafka"])
    assert json.loads(capsys.readouterr().out)["raw"] == MENDED.raw


def test_retry_stores_what_it_can_and_keeps_the_rest(store, capsys):
    assert main(["failed", "retry"]) == 1
    assert "2 retried: 1 stored, 1 failed" in capsys.readouterr().err
    assert [stored.article.body for stored in store.scan()] == ["خبر"]
    assert [letter.id for letter in store.dead_letters()] == [BROKEN.id]


def test_one_that_the_store_rejects_again_stays_one_letter(store, monkeypatch):
    rejected = WriteResult(Outcome.REJECTED, "still the mapping")
    monkeypatch.setattr(type(store), "write", lambda _, articles: [rejected] * len(articles))
    for _ in range(2):
        assert main(["failed", "retry", "--stage", "write"]) == 1
        assert {letter.cause for letter in store.dead_letters()} == {BROKEN.cause, rejected.cause}
        assert store.count_dead_letters() == 2


def test_drop_needs_a_choice(store):
    for choice in ([], ["zz"], ["", BROKEN.id]):
        assert main(["failed", "drop", *choice]) == 2
    assert main(["failed", "drop", BROKEN.id[:8]]) == 0
    assert [letter.id for letter in store.dead_letters()] == [MENDED.id]
