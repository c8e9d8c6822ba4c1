import json
from importlib.resources import files

import pytest
from jsonschema import Draft202012Validator

from namyab.schemas import limits
from namyab.schemas.errors import ArticleError
from namyab.sources.records import INPUT_FIELDS, parse_record

SCHEMA = json.loads((files("namyab.schemas") / "message.schema.json").read_text("utf-8"))
VALIDATOR = Draft202012Validator(SCHEMA)


def test_the_schema_states_the_readers_fields_and_limit():
    Draft202012Validator.check_schema(SCHEMA)
    assert set(SCHEMA["properties"]) == set(INPUT_FIELDS)
    assert SCHEMA["$defs"]["text"]["maxLength"] == limits.ARTICLE_CHARS


@pytest.mark.parametrize(
    "message",
    [
        *SCHEMA["examples"],
        {"title": "خبر", "body": None, "id": 7, "tags": ["الف"], "own": {"x": 1}},
        {"body": "خبر", "published": 1712142000, "updated": "1403/01/15 14:30"},
    ],
)
def test_a_valid_message_is_read(message):
    VALIDATOR.validate(message)
    assert parse_record(json.dumps(message)).published_raw is None


@pytest.mark.parametrize("message", [None, [], {}, {"body": " "}, {"body": 7}, {"title": {}}])
def test_what_the_reader_refuses_is_not_valid(message):
    assert not VALIDATOR.is_valid(message)
    with pytest.raises(ArticleError):
        parse_record(json.dumps(message))
