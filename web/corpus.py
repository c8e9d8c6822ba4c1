"""Articles as a corpus for `namyab train`: a token, a tab and its IOB2 tag on each line."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from ..schemas import Article, Entity
from ..schemas.article import TEXT_FIELDS
from ..text import tokenize
from ..text.characters import characters
from ..text.languages import UNSPACED
from ..text.tokens import Token


def corpus_lines(articles: Iterable[Article]) -> Iterator[str]:
    for article in articles:
        yield "-DOCSTART-\tO\n\n"
        for field in TEXT_FIELDS:
            entities = [entity for entity in article.entities if entity.field == field]
            text = getattr(article, field)
            yield from _sentences(text, _cut(text, article.language), entities)


def _cut(text: str, language: str | None) -> Sequence[Sequence[Token]]:
    if language not in UNSPACED:
        return tokenize(text)
    cut = characters([text])
    tokens = [Token(text[at], at, at + 1) for at in cut.starts.tolist()]
    return [tokens[start:end] for start, end in pairwise(cut.bounds)]


def _sentences(
    text: str, sentences: Sequence[Sequence[Token]], entities: Sequence[Entity]
) -> Iterator[str]:
    """An editor's span wins over the tokeniser: it may cut a token, or cross a full stop."""
    owner = {place: entity for entity in entities for place in range(entity.start, entity.end)}
    lines: list[str] = []
    previous = None
    for sentence in sentences:
        if lines and (previous is None or owner.get(sentence[0].start) is not previous):
            yield "".join(lines) + "\n"
            lines = []
        for token in sentence:
            for entity, places in groupby(range(token.start, token.end), owner.get):
                word = " ".join("".join(text[place] for place in places).split())
                if word.strip("\N{ZERO WIDTH NON-JOINER}"):
                    tag = f"{'I' if entity is previous else 'B'}-{entity.type}" if entity else "O"
                    lines.append(f"{word}\t{tag}\n")
                    previous = entity
    if lines:
        yield "".join(lines) + "\n"
