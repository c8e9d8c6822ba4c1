"""Annotated articles built without a model, for tests of stores."""

from datetime import UTC, datetime

from namyab.schemas import Article, Entity
from namyab.text.folding import squeeze


def at(day, hour=12, month=4):
    return datetime(2024, month, day, hour, tzinfo=UTC)


def entity(body, kind, text, *, nth=0, key=None, name=None, value=None, confidence=0.9):
    start = -1
    for _ in range(nth + 1):
        start = body.index(text, start + 1)
    key = key or f"{kind}:{squeeze(text)}"
    return Entity(
        kind, text, "body", start, start + len(text), confidence, name or text, key, value
    )


def article(id="1", body="خبری از تهران", *marks, **fields):
    """Each mark is (type, text), with a dict of the entity's other fields if it needs one."""
    entities = tuple(entity(body, kind, text, **dict(*more)) for kind, text, *more in marks)
    defaults = {"source": "one.example", "model": "m1", "naming": "n1", "entities": entities}
    return Article(id=id, body=body, **defaults | fields)
