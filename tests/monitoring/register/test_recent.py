"""Workers that learn from a live source into one store."""

import gc
import weakref
from datetime import timedelta

import pytest

from namyab.models.naming.namer import Namer
from namyab.monitoring.leases import Lease
from namyab.monitoring.register.learning import recent
from namyab.monitoring.register.storage import RECENT, StoredRegister, current_namer, read_head
from namyab.stores import open_store
from support.archives import article, times


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path / "namyab.db") as store:
        yield store


def learner_of(store, name):
    learner = recent.RecentLearner(StoredRegister(store, Namer.load()))
    learner.observe(times(3, f"[{name}|PER] گفت", "2024-05-01"))
    return learner


def name_of(store, short):
    [named] = current_namer(store, Namer.load()).name_articles([article(f"[{short}|PER] آمد")])
    return named.entities[0].name


def test_one_learns_at_a_time_and_the_other_keeps_its_names_for_its_turn(store, monkeypatch):
    first, second = learner_of(store, "مینا زریری"), learner_of(store, "نادر گراهامز")
    learn, learned = recent.learn, []

    def learn_while_the_second_tries(*args, **options):
        learned.append(args)
        if len(learned) == 1:
            second.save_in_turn()
        return learn(*args, **options)

    monkeypatch.setattr(recent, "learn", learn_while_the_second_tries)
    monkeypatch.setattr(recent, "_REST", 0)
    first.save_in_turn()
    assert (len(learned), name_of(store, "گراهامز")) == (1, "گراهامز")
    second.save_in_turn()
    assert len(learned) == 2
    assert [name_of(store, it) for it in ("زریری", "گراهامز")] == ["مینا زریری", "نادر گراهامز"]


def test_others_rest_after_a_saving_but_a_run_that_ends_does_not_wait(store, monkeypatch):
    monkeypatch.setattr(recent, "_REST", 1e7)
    learner_of(store, "مینا زریری").save_in_turn()
    (second := learner_of(store, "نادر گراهامز")).save_in_turn()
    assert name_of(store, "گراهامز") == "گراهامز"
    second.save()
    assert name_of(store, "گراهامز") == "نادر گراهامز"


def test_a_dead_worker_s_turn_runs_out(store):
    dead, learner = Lease(store, recent._TURNS, RECENT), learner_of(store, "مینا زریری")
    for left, is_learned in ((60, False), (-1, True)):
        assert dead.hold(timedelta(seconds=left))
        learner.save_in_turn()
        assert bool(read_head(store, RECENT)[0]) == is_learned


def test_an_outdated_register_is_freed_without_the_collector(store):
    stored = StoredRegister(store, Namer.load(), whole=True)
    learner_of(store, "مینا زریری").save()
    gc.disable()
    try:
        stored.namer().name_articles([article("[زریری|PER] آمد")])
        outdated = weakref.ref(stored.namer().register)
        learner_of(store, "نادر گراهامز").save()
        assert outdated() is not None
        stored.namer()
        assert outdated() is None
    finally:
        gc.enable()
