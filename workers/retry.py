"""Sends dead letters through the pipeline again."""

from collections.abc import Iterable, Iterator
from itertools import batched
from zoneinfo import ZoneInfo

from ..schemas import DeadLetter
from ..schemas.errors import ArticleError
from ..sources.records import revive
from .delivery import Delivery

_BATCH = 200


def retry(
    letters: Iterable[DeadLetter], delivery: Delivery, zone: ZoneInfo
) -> Iterator[tuple[DeadLetter, str | None]]:
    """Each letter with why it failed again, or with None if it is now stored and removed."""
    for batch in batched(letters, _BATCH):
        revived, articles = [], []
        for letter in batch:
            try:
                articles.append(revive(letter, zone))
                revived.append(letter)
            except ArticleError as error:
                yield letter, str(error)
        results = delivery.write(articles, [(old.origin, old.position) for old in revived])
        again = delivery.after_write(results) + [r.letter for r in results if r.letter]
        # One that fails again has a new letter, under its old id or in its place.
        causes = {letter.id: letter.cause for letter in again}
        delivery.store.remove_dead_letters([old.id for old in revived if old.id not in causes])
        for old, result in zip(revived, results, strict=True):
            yield old, result.letter.cause if result.letter else causes.get(old.id)
