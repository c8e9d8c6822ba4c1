import pytest

from namyab.stores import open_store
from support.search import temporary_index


@pytest.fixture(params=("sqlite", "server"))
def place(request, tmp_path):
    if request.param == "sqlite":
        yield str(tmp_path / "news.db")
    else:
        with temporary_index() as url:
            yield url


@pytest.fixture
def store(place):
    with open_store(place) as opened:
        yield opened


@pytest.fixture
def file_store():
    """For what does not depend on the kind of store."""
    with open_store("news.db") as opened:
        yield opened


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
