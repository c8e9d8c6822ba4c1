import base64
import hashlib
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import batched
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from namyab.cli import main
from namyab.monitoring.stories import copies, grouping, logs
from namyab.monitoring.stories.folded import search_stories
from namyab.monitoring.stories.grouping import with_stories
from namyab.monitoring.stories.logs import FIRST_SKETCHES, SKETCHES
from namyab.monitoring.stories.sketches import SKETCH, sketch
from namyab.schemas import Article
from namyab.stores import Query, open_store
from support.newsroom import marked

NOON = datetime(2024, 4, 3, 9, tzinfo=UTC)
DAM = (
    "[مینا فرهادی|PER] گفت سد تازهٔ [خرم‌آباد|LOC] پس از ۱۲ سال کار آبگیری می‌شود و آب آشامیدنی "
    "روستاهای پایین‌دست را تأمین می‌کند. او افزود کشاورزان منطقه از پاییز سهم بیشتری خواهند داشت "
    "و نیروگاه کوچک سد نیز تا پایان سال به شبکهٔ سراسری برق وصل خواهد شد."
)
GOLD = (
    "هر گرم طلا [امروز|DAT] در بازار به {} هزار تومان رسید و هر قطعه سکه با قیمت {} هزار تومان "
    "معامله شد. فعالان بازار می‌گویند نوسان نرخ ارز و بهای جهانی اونس همچنان بر قیمت‌ها اثر دارد "
    "و خریداران باید پیش از خرید، نرخ روز را از اتحادیه بپرسند."
)
WEATHER = (
    "سازمان هواشناسی اعلام کرد آسمان پایتخت [امروز|DAT] صاف تا کمی ابری است و در ساعات بعدازظهر "
    "وزش باد پیش‌بینی می‌شود. دریای شمال و جنوب کشور آرام خواهد بود و رفت‌وآمد شناورها مانعی ندارد."
)
GOAL = "گل {} [سپیدرود|ORG] در ورزشگاه خانگی؛ نتیجه {}. پخش زندهٔ بازی‌ها را در کانال ورزشی ما ببینید"


def post(id, body, source="a.example", hours=0.0, **fields):
    time = NOON + timedelta(hours=hours)
    return replace(marked(id, f"{time:%F}", source, body=body, **fields), published=time)


def stories(store, *articles):
    return [article.story for article in with_stories(store, articles)]


def test_sketches_and_ids_are_a_fixed_format(file_store):
    """If this fails after an upgrade, keep the old library or name a new kind of record."""
    rows = sketch([post("1", DAM), post("2", GOLD.format(3, 40))], NOON)
    assert rows["minhash"][0, :4].tolist() == [16448, 46834, 51982, 18813]
    assert hashlib.sha256(rows.tobytes()).hexdigest()[:16] == "a979abc0a32f0a57"
    assert stories(file_store, post("1", DAM)) == ["004d689de13ca10769fc1b"]
    assert [record.id for record in file_store.records(SKETCHES)] == ["6605/0/0", "6605/0/1"]


@given(st.lists(st.text("سلام دنیا‌ي۱۲3,.@aZ😀\n", max_size=40), min_size=1, max_size=5))
def test_a_sketch_does_not_depend_on_its_batch(texts):
    articles = [Article(id=str(n), body=text) for n, text in enumerate(texts)]
    alone = b"".join(sketch([article], NOON).tobytes() for article in articles)
    assert sketch(articles, NOON).tobytes() == alone


@pytest.mark.parametrize(
    "copy",
    [
        post("2", f"به گزارش خبرنگار ما به نقل از ساحل، {DAM}", "b.example", 2),
        post("2", DAM, "b.example", 30, title="خبر خوش برای کشاورزان"),
        post("2", f"🔴 {DAM}\n\n@khabar_channel | https://b.example/1234", "a.example", 1),
        post("2", DAM.replace("ی", "ي").replace("\u200c", " ").replace("۱۲", "12"), "b.example"),
        post("2", DAM.partition(".")[0], "b.example", -1),
        post("2", DAM.replace("گفت", "اعلام کرد").replace("بیشتری", "بالاتری"), "b.example", 3),
    ],
)
def test_copies_share_a_story(file_store, copy):
    assert stories(file_store, post("1", DAM)) == stories(file_store, copy)


@pytest.mark.parametrize(
    "pair",
    [
        (post("1", GOLD.format(3100, 40)), post("2", GOLD.format(3150, 40), hours=24)),
        (post("1", GOLD.format(3100, 40)), post("2", GOLD.format(3150, 41), "b.example", 24)),
        (post("1", GOLD.format(3100, 40)), post("2", GOLD.format(3150, 41), "b.example", 4)),
        (post("1", WEATHER), post("2", WEATHER, hours=24)),
        (post("1", GOAL.format("اول", "۱-۰")), post("2", GOAL.format("دوم", "۲-۰"), hours=0.5)),
        (post("1", DAM), post("2", DAM, hours=24 * 30)),
        (post("1", "📷"), post("2", "🎥")),
    ],
)
def test_other_reports_stay_apart(file_store, pair):
    assert len(set(stories(file_store, *pair))) == 2


def test_a_notice_that_is_repeated_daily_begins_anew_each_week(file_store):
    days = [post(str(day), DAM, hours=24 * day) for day in range(20)]
    assert len(set(stories(file_store, *days))) == 3


def test_stories_hold_across_restarts_replays_and_edits(place):
    with open_store(place) as first:
        [story] = stories(first, post("1", DAM))
        for n in range(5):
            stories(first, post(f"other-{n}", GOLD.format(n, n)))
    with open_store(place) as second:
        assert stories(second, post("2", DAM, "b.example", 50)) == [story]
        written = second.count_records(SKETCHES)
        assert stories(second, post("1", DAM), post("2", DAM, "b.example", 50)) == [story] * 2
        assert second.count_records(SKETCHES) == written
        assert stories(second, post("2", WEATHER, "b.example", 50)) == [story]


def test_stories_go_on_from_the_first_release_s_sketches(file_store):
    rows = sketch([post("1", DAM)], NOON)
    rows["founder"] = 7
    file_store.add_records(FIRST_SKETCHES, {"6605/0": {"rows": base64.b64encode(rows).decode()}})
    found = stories(file_store, post("1", DAM), post("2", DAM, "b.example", 50))
    assert found == ["004d680000000000000007"] * 2


def invented(count):
    rng = random.Random(1)
    words = ["".join(rng.choices("ابپتجدرسکلمنوهی", k=5)) for _ in range(30 * count)]
    return [" ".join(text) for text in batched(words, 30)]


def test_workers_that_race_agree(place):
    """The copies differ, and some lie in the next period."""
    texts, start = invented(12), threading.Barrier(4, timeout=60)
    open_store(place).close()

    def work(number):
        found = []
        with open_store(place) as store:
            for n, text in enumerate(texts):
                copy = post(str(n), f"{'الف ' * number}{text}", f"{number}.example", 37 + number)
                start.wait()
                found += stories(store, copy)
        return found

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(work, range(4))
    assert others == [first] * 3
    assert len(set(first)) == len(texts)


def before_verdict(store, interruption):
    """Calls `interruption` once, when the store's user is about to settle its proposal."""
    add = store.add_records

    def add_records(kind, values):
        if any("stories" in value for value in values.values()):
            store.add_records = add
            interruption()
        return add(kind, values)

    store.add_records = add_records


def test_a_stalled_worker_holds_up_only_copies_and_then_joins_them(place, monkeypatch):
    waits, found = [], []
    monkeypatch.setattr(grouping, "monotonic", lambda: len(waits))
    monkeypatch.setattr(grouping, "sleep", waits.append)
    with open_store(place) as stalled, open_store(place) as other:

        def meanwhile():
            stories(other, post("weather", WEATHER))
            assert not waits
            found.extend(stories(other, post("2", DAM, "b.example", 1)))
            assert waits

        before_verdict(stalled, meanwhile)
        assert stories(stalled, post("1", DAM)) == found


def test_a_new_worker_skips_what_is_no_longer_compared(monkeypatch):
    monkeypatch.setattr(logs, "PERIOD_ROWS", 5)
    texts, read = invented(40), []
    with open_store("news.db") as first, open_store("news.db") as second:
        found = [stories(first, post(str(n), text)) for n, text in enumerate(texts)]
        get = second.get_records
        second.get_records = lambda kind, ids: read.extend(ids) or get(kind, ids)
        assert stories(second, post("copy", texts[-5], "b.example")) == found[-5]
    assert "6605/0/58" not in read


def test_an_article_that_no_store_takes_leaves_its_batch_whole(file_store):
    found = stories(file_store, post("1", DAM), Article(id="\ud800", body="x"), post("2", DAM))
    assert found == [found[0], None, found[0]]


def test_folding_gives_each_story_once_on_any_page(store):
    copies = [post(f"dam-{n}", DAM, f"{n}.example", n) for n in range(4)]
    others = [post(f"gold-{n}", GOLD.format(n, n), hours=n + 0.5) for n in range(4)]
    store.write([*with_stories(store, copies + others), post("bare", WEATHER, hours=-1)])
    store.refresh()
    seen, after = [], None
    while not seen or after:
        page = search_stories(store, Query(), order="newest", size=2, after=after)
        seen += [hit.article.id for hit in page.results.hits]
        after = page.results.next
    assert seen == ["gold-3", "dam-3", "gold-2", "gold-1", "gold-0", "bare"]
    [hit] = search_stories(store, Query(text="نیروگاه", sources=("2.example",))).to_dict()["hits"]
    assert [copy["source"] for copy in hit["copies"]] == [f"{n}.example" for n in range(4)]


def test_ingest_gives_stories_and_search_folds_them(capsys):
    body = post("1", DAM).body
    lines = [
        {"id": "1", "source": "late.example", "published": "2024-04-03 12:00", "body": body},
        {"id": "1", "source": "early.example", "published": "2024-04-03 11:00", "body": body},
    ]
    Path("news.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert main(["ingest", "news.jsonl"]) == 0
    capsys.readouterr()
    assert main(["search", "--fold", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["hits"]) == 1
    assert main(["search", "--fold"]) == 0
    assert "2 copies; first early.example, then late.example" in capsys.readouterr().out


def test_a_copy_dated_in_the_future_joins_the_story_of_its_arrival(file_store):
    first, copy = post("1", DAM), post("2", DAM, "b.example")
    copy = replace(copy, published=datetime.now(UTC) + timedelta(900), fetched=first.published)
    assert len({article.story for article in with_stories(file_store, [first, copy])}) == 1


@pytest.mark.parametrize("seed", range(5))
def test_only_rows_with_a_band_or_the_article_of_a_new_one_are_related(seed):
    rng, rows = np.random.default_rng(seed), np.zeros(2_500, SKETCH)
    rows["minhash"] = rng.integers(0, 2**16, rows["minhash"].shape)
    rows["article"] = rng.integers(0, 2**63, len(rows))
    known, new = rows[:2_000], rows[2_000:]
    known["minhash"][::7, :2] = new["minhash"][seed, :2]
    known["article"][::11] = new["article"][seed]
    bands, articles = set(copies._bands_of(new).ravel()), set(new["article"])
    expected = [
        row.tobytes()
        for row, its in zip(known, copies._bands_of(known), strict=True)
        if row["article"] in articles or not bands.isdisjoint(its)
    ]
    assert 400 < len(expected) < 500
    assert copies.related(np.split(known, 4), new).tobytes() == b"".join(expected)
