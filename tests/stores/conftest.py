from contextlib import contextmanager

import pytest

from namyab.stores import open_store
from support.search import temporary_index

KINDS = ("sqlite", "server")


@contextmanager
def _place(kind, folders):
    if kind == "sqlite":
        yield str(folders.mktemp("store") / "news.db")
    else:
        with temporary_index() as url:
            yield url


@pytest.fixture(params=KINDS)
def place(request, tmp_path_factory):
    """Where a store of either kind may be made."""
    with _place(request.param, tmp_path_factory) as url:
        yield url


@pytest.fixture
def store(place):
    with open_store(place) as opened:
        yield opened


@pytest.fixture(scope="module", params=KINDS)
def shared_store(request, tmp_path_factory):
    """One store for a whole module, as making an index takes most of a second."""
    with _place(request.param, tmp_path_factory) as url, open_store(url) as opened:
        yield opened


@pytest.fixture
def index():
    with temporary_index() as url:
        yield url
