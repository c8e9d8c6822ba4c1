"""Settings, and what goes wrong with a SQLite file."""

import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from namyab.schemas.errors import SettingsError, StoreError, StoreUnavailableError
from namyab.schemas.settings import Config
from namyab.stores import Query, StoreSettings, open_store
from support.articles_by_hand import article


def test_secrets_stay_out_of_reprs_and_of_what_workers_are_sent(monkeypatch):
    settings = StoreSettings("https://me:hunter2@host:9200/news", api_key="hunter3")
    assert "hunter" not in f"{settings} {settings!r} {settings.name}"
    sent = pickle.dumps(settings.without_secrets())
    assert b"hunter" not in sent
    monkeypatch.setenv("NAMYAB_STORE_PASSWORD", "from the worker")
    assert pickle.loads(sent).with_secrets_from_variables().login == ("me", "from the worker")


def test_a_path_in_the_config_file_is_relative_to_that_file(tmp_path):
    (tmp_path / "desk").mkdir()
    (tmp_path / "desk/namyab.toml").write_text('store = "news.db"')
    config = Config(tmp_path / "desk/namyab.toml")
    assert StoreSettings.read(config).url == str(tmp_path / "desk/news.db")
    assert StoreSettings.read(config, "here.db").url == "here.db"


@pytest.mark.parametrize(
    "url",
    [
        "ftp://127.0.0.1/news",
        "http://me:hunter2@127.0.0.1:port/news",
        "http://me:hunter2@/news",
        "http://127.0.0.1:9/News",
        "http://127.0.0.1:9/news*",
        "http://127.0.0.1:9/news?api_key=hunter2",
    ],
)
def test_a_wrong_url_is_refused_before_any_request(url):
    with pytest.raises(SettingsError) as raised:
        open_store(url)
    assert "hunter2" not in str(raised.value)


def test_an_address_without_its_scheme_does_not_become_a_file(tmp_path):
    with pytest.raises(StoreError, match="starts with http://") as raised:
        open_store("me:hunter2@localhost:9200/news")
    assert "hunter2" not in str(raised.value)
    assert list(tmp_path.iterdir()) == []


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "text.db").write_text("not a database " * 100)
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE theirs (x)")
    for name, cause in [("text.db", "not a database"), ("other.db", "not a namyab store")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=cause):
            open_store(name)
        assert (tmp_path / name).read_bytes() == before
    with pytest.raises(StoreError, match="is a folder"):
        open_store(tmp_path)


def test_a_locked_file_is_waited_for_and_can_still_be_searched():
    with open_store(StoreSettings("news.db", timeout=0.05)) as store:
        with closing(sqlite3.connect("news.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(StoreUnavailableError, match="locked"):
                store.write([article()])
            with open_store("news.db") as reader:
                assert reader.count() == 0
        store.write([article()])
        assert store.count() == 1


WRITER = """
import sys
from namyab.schemas import Article, Entity
from namyab.stores import open_store
with open_store("news.db") as store:
    for n in range(100):
        place = Entity("LOC", "x", "body", 0, 1, 1.0, key=f"LOC:{n}")
        store.write([Article(id=str(n), source=sys.argv[1], body="x", entities=(place,))])
"""


def test_two_processes_write_at_once():
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, source]) for source in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    with open_store("news.db") as store:
        results = store.search(Query(text="x"), facet_size=200)
    assert results.total == 200
    assert [facet.count for facet in results.facets["LOC"]] == [2] * 100
