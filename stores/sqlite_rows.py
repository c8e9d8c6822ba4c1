"""Writes articles into the tables of sqlite.sql."""

import sqlite3
import struct
from collections.abc import Sequence
from typing import NamedTuple

from ..schemas import Article
from ..schemas.article import TEXT_FIELDS
from .labels import Label, entity_labels
from .measures import Measure, measure
from .paging import slot_of
from .protocol import StoredArticle
from .rules import milliseconds, time_of
from .words import spaced


class Rows(NamedTuple):
    """All that can be worked out before the write lock is taken."""

    columns: tuple[object, ...]
    json: bytes
    labels: list[Label]
    measures: set[Measure]
    words: list[str] | None  # None: the text is indexed already


def prepare(uid: str, stored: StoredArticle, json: bytes, indexed: Article | None) -> Rows:
    article = stored.article
    labels = entity_labels(article)
    labels += [("type", kind, kind) for kind in {entity.type for entity in article.entities}]
    labels.append(("source", article.source, article.source))
    if article.category:
        labels.append(("category", article.category, article.category))
    texts = [getattr(article, field) for field in TEXT_FIELDS]
    same_text = indexed and texts == [getattr(indexed, field) for field in TEXT_FIELDS]
    columns = (
        uid,
        stored.version,
        milliseconds(time_of(article)),
        slot_of(uid),
        article.extent == "summary",
        bool(stored.corrections),
        article.story,
        article.model,
        article.naming,
    )
    measures = set(filter(None, map(measure, article.entities)))
    return Rows(columns, json, labels, measures, None if same_text else list(map(spaced, texts)))


def remove(db: sqlite3.Connection, numbers: Sequence[int], *, with_words: Sequence[int]) -> None:
    # In ascending order throughout: FTS5 writes a segment whenever a rowid steps back.
    keys = [(n,) for n in sorted(numbers)]
    packed = [db.execute("SELECT n, labels FROM articles WHERE n = ?", k).fetchone() for k in keys]
    db.executemany(
        "INSERT INTO postings (postings, rowid, labels) VALUES ('delete', ?, ?)",
        [(n, _as_text(struct.unpack(f"<{len(ids) // 4}I", ids))) for n, ids in packed],
    )
    db.executemany("DELETE FROM words WHERE rowid = ?", [(n,) for n in sorted(with_words)])
    for table in ("articles", "documents", "measures"):
        db.executemany(f"DELETE FROM {table} WHERE n = ?", keys)


def insert(db: sqlite3.Connection, numbered: dict[int, Rows], ids: dict[Label, int]) -> None:
    articles, documents, postings, words, measures = [], [], [], [], []
    for n, rows in sorted(numbered.items()):
        labels = [ids[label] for label in rows.labels]
        articles.append((n, *rows.columns, struct.pack(f"<{len(labels)}I", *labels)))
        documents.append((n, rows.json))
        postings.append((n, _as_text(labels)))
        if rows.words:
            words.append((n, *rows.words))
        measures += [(n, *found) for found in rows.measures]
    db.executemany("INSERT INTO articles VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", articles)
    db.executemany("INSERT INTO documents VALUES (?, CAST(? AS TEXT))", documents)
    db.executemany("INSERT INTO measures VALUES (?, ?, ?, ?)", measures)
    db.executemany("INSERT INTO postings (rowid, labels) VALUES (?, ?)", postings)
    db.executemany("INSERT INTO words (rowid, title, summary, body) VALUES (?, ?, ?, ?)", words)


def _as_text(ids: Sequence[int]) -> str:
    return " ".join(map(str, ids))
