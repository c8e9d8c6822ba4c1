"""Test vectors. Stored ids depend on them: a change here makes every article a new one."""

import pytest

from namyab.sources.identity import canonical_link, derive_id, site_of
from namyab.sources.records import article_from


@pytest.mark.parametrize(
    ("link", "canonical"),
    [
        ("https://www.example.org/a/b", "example.org/a/b"),
        (" HTTP://EXAMPLE.org:80/a/b/#comments ", "example.org/a/b"),
        ("https://user:pw@example.org:8443/A", "example.org:8443/A"),
        ("https://example.org/a?utm_source=x&id=7&fbclid=1&b=", "example.org/a?b=&id=7"),
        ("https://example.org/?p=12", "example.org?p=12"),
        ("https://example.org/%D8%AE%D8%A8%D8%B1", "example.org/خبر"),
        ("https://example.org/%CE%C8%D1", "example.org/\\xce\\xc8\\xd1"),
        ("https://example.org/news/6983317/یک-تیتر", "example.org/news/6983317"),
        ("https://example.org/fa/news/6983317/%D8%AE%2F%D8%A8/", "example.org/fa/news/6983317"),
        ("https://example.org/news/6983317", "example.org/news/6983317"),
        # In these the number is a date or a section, and the rest tells the article.
        ("https://example.org/news/2024/a-story", "example.org/news/2024/a-story"),
        ("https://example.org/news/20240520/a-story", "example.org/news/20240520/a-story"),
        ("https://example.org/news/14030231/a-story", "example.org/news/14030231/a-story"),
        ("https://example.org/news/12345/678", "example.org/news/12345/678"),
        ("https://example.org/#/story/7", "example.org#/story/7"),
        ("https://example.org/?utm_medium=rss", ""),
        ("javascript:alert(1)", ""),
        ("http://[broken", ""),
        (None, ""),
    ],
)
def test_canonical_link(link, canonical):
    assert canonical_link(link) == canonical


def test_site():
    assert site_of("https://WWW.Example.org./x") == "example.org"
    assert site_of("tag:example.org,2024:1") == ""


def test_ids():
    assert (
        derive_id("http://example.org/news/6983317/x", "ignored")
        == "ecd88a238d3d4e61376a0266aa700871"
    )
    assert derive_id(None, "guid-1") == "d388d27cff177e9d3eb8a9b61e23a96d"
    assert (
        article_from({"body": "متن", "published": "1403/01/15"}).id
        == "2b15f7a0c48d4de588131409309b16d7"
    )
    assert (
        article_from({"id": 1, "source": "a", "body": "متن"}).uid
        == "4e05abd6911b81cca42657fbc9599aa8"
    )
