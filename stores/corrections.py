"""Editors' corrections: laid over the model's entities, and moved when the text is edited."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from ..schemas import Article, Entity
from ..schemas.article import TEXT_FIELDS
from ..schemas.errors import ArticleError
from .protocol import Correction

_CONTEXT = 40  # characters on each side that tell one occurrence of a name from another
_CANDIDATES = 1_000


def apply_corrections(article: Article, corrections: Sequence[Correction]) -> Article:
    """The article with the editors' entities in place of any that overlap a correction."""
    if not corrections:
        return article
    kept = [e for e in article.entities if not any(_overlap(e, c) for c in corrections)]
    added = [c.entity for c in renamed(corrections, article) if c.entity]
    entities = sorted(kept + added, key=lambda e: (TEXT_FIELDS.index(e.field), e.start))
    return replace(article, entities=tuple(entities))


def renamed(corrections: Sequence[Correction], article: Article) -> tuple[Correction, ...]:
    """Editors settle spans and types. Names, keys and values follow the latest naming."""
    named = {(e.field, e.start, e.end, e.type): e for e in article.entities if e.key}

    def rename(correction: Correction) -> Correction:
        old = correction.entity
        new = old and named.get((old.field, old.start, old.end, old.type))
        return replace(correction, entity=replace(new, confidence=1.0)) if new else correction

    return tuple(map(rename, corrections))


def added(
    article: Article, earlier: Sequence[Correction], later: Sequence[Correction]
) -> tuple[Correction, ...]:
    corrections = list(earlier)
    for new in later:
        _check(article, new)
        if new.entity:
            new = replace(new, entity=replace(new.entity, confidence=1.0))
        corrections = [part for old in corrections for part in _outside(old, new)] + [new]
    return tuple(corrections)


def moved(corrections: Sequence[Correction], old: Article, new: Article) -> tuple[Correction, ...]:
    """The corrections at their places in an edited text; those whose words are gone are dropped."""
    kept: list[Correction] = []
    for correction in corrections:
        place = _find_again(correction, old, new)
        if place is None:
            continue
        field, start = place
        span = {"field": field, "start": start, "end": start + correction.end - correction.start}
        entity = correction.entity and replace(correction.entity, **span)
        correction = replace(correction, entity=entity, **span)
        if not any(_overlap(correction, other) for other in kept):
            kept.append(correction)
    return tuple(kept)


def _overlap(one: Entity | Correction, other: Entity | Correction) -> bool:
    return one.field == other.field and one.start < other.end and other.start < one.end


def _outside(old: Correction, new: Correction) -> Iterator[Correction]:
    """What is left of `old`. The rest of its span stays empty, or the model would refill it."""
    if not _overlap(old, new):
        yield old
        return
    for start, end in ((old.start, new.start), (new.end, old.end)):
        if start < end:
            yield Correction(field=old.field, start=start, end=end)


def _check(article: Article, correction: Correction) -> None:
    field, start, end = correction.field, correction.start, correction.end
    entity = correction.entity
    if field not in TEXT_FIELDS or not 0 <= start < end <= len(getattr(article, field)):
        raise ArticleError(f"the article has no span {field}[{start}:{end}]")
    span = (field, start, end, getattr(article, field)[start:end])
    if entity and (entity.field, entity.start, entity.end, entity.text) != span:
        raise ArticleError(f"the entity {entity.text!r} is not the text at {field}[{start}:{end}]")


def _find_again(correction: Correction, old: Article, new: Article) -> tuple[str, int] | None:
    text = getattr(old, correction.field)
    if text == getattr(new, correction.field):
        return correction.field, correction.start
    words = text[correction.start : correction.end]
    before, after = _around(text, correction.start, correction.end)
    best, place = (-1, 0), None
    # A feed's summary often reappears in the page's body.
    for field in dict.fromkeys((correction.field, "body")):
        edited = getattr(new, field)
        for start in islice(_occurrences(words, edited), _CANDIDATES):
            left, right = _around(edited, start, start + len(words))
            if _joins(left) > _joins(before) or _joins(right) > _joins(after):
                continue  # now a part of a longer word
            shared = _shared(left, before) + _shared(right, after)
            if (fit := (shared, -abs(start - correction.start))) > best:
                best, place = fit, (field, start)
        if place:
            break
    return place


def _around(text: str, start: int, end: int) -> tuple[str, str]:
    return text[max(0, start - _CONTEXT) : start][::-1], text[end : end + _CONTEXT]


def _shared(one: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _joins(context: str) -> bool:
    return context[:1].isalnum()


def _occurrences(words: str, text: str) -> Iterator[int]:
    start = text.find(words)
    while start >= 0:
        yield start
        start = text.find(words, start + 1)
