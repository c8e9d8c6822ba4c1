import pytest

from namyab.schemas.secrets import without_secrets


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at https://me:p@ss@host/a failed", "at https://***@host/a failed"),
        (
            "http://host/rss?id=7&api_key=abc&Token=d#x",
            "http://host/rss?id=7&api_key=***&Token=***#x",
        ),
        ("https://host/@channel?page=2", "https://host/@channel?page=2"),
    ],
)
def test_secrets_are_masked_and_the_rest_stays(text, shown):
    assert without_secrets(text) == shown
