"""Records and dead letters: the same in both stores."""

from concurrent.futures import ThreadPoolExecutor

from namyab.schemas import DeadLetter


def test_records_are_kept_apart_by_kind(shared_store):
    store, link = shared_store, "https://a.example/خوراک?" + "x" * 2000
    store.put_records("feed", {link: {"etag": "1", "a.b": {"": []}}})
    store.put_records("other", {link: {"etag": {"of": "another shape"}}})
    assert store.get_records("feed", [link])[0].value == {"etag": "1", "a.b": {"": []}}
    store.remove_records("feed", [link, "never there"])
    assert store.get_records("feed", [link]) == [None]
    assert [record.id for record in store.records("other")] == [link]
    assert "other" in store.record_kinds()
    assert "feed" not in store.record_kinds()
    assert store.count() == 0


def test_records_serve_as_an_outbox(shared_store):
    store, ids = shared_store, [f"{n:04}" for n in range(250)]
    assert all(store.add_records("outbox", {id: {"sent": False} for id in reversed(ids)}))
    store.put_records("outbox", {"0000": {"sent": True}})
    assert store.add_records("outbox", {"0000": {"sent": False}, "next": {}}) == [False, True]
    listed = list(store.records("outbox"))
    assert [record.id for record in listed] == [*ids, "next"]
    assert listed[0].value == {"sent": True}
    assert [record.id for record in store.records("outbox", after="0248")] == ["0249", "next"]
    assert store.count_records("outbox") == 251
    assert store.swap_record("outbox", "0001", {"sent": True}, listed[1].version)


def test_one_of_many_racers_wins_a_swap(shared_store):
    def race(version):
        with ThreadPoolExecutor(4) as pool:
            swaps = pool.map(lambda n: store.swap_record("lease", "x", {"n": n}, version), range(4))
            return sum(swaps)

    store = shared_store
    assert race(None) == 1
    [first] = store.get_records("lease", ["x"])
    assert race(first.version) == 1
    store.remove_records("lease", ["x"])
    assert race(first.version) == 0
    assert race(None) == 1
    assert race(first.version) == 0


def test_a_replayed_dead_letter_is_kept_once(shared_store):
    store = shared_store
    letters = [
        DeadLetter(raw="{\0" * 30_000, origin="a.jsonl", position=n, stage="parse", cause="bad")
        for n in (1, 2)
    ]
    store.add_dead_letters(letters)
    store.add_dead_letters(letters[:1])
    assert store.count_dead_letters() == 2
    store.remove_dead_letters([letters[0].id])
    assert list(store.dead_letters()) == letters[1:]


def test_empty_batches(shared_store):
    store = shared_store
    store.put_records("none", {})
    store.remove_records("none", [])
    store.add_dead_letters([])
    assert store.write([]) == store.needs_write([]) == store.get([]) == store.reannotate([]) == []
    assert store.get_records("none", []) == store.names([]) == []
