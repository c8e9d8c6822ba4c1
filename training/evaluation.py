"""Runs a recognizer on labelled documents."""

from collections.abc import Sequence

from ..models.recognizer import Recognizer
from ..models.stages import STAGES, Batch
from ..schemas import Article
from .gold import GoldText, Mention, corpus_tokens
from .scoring import mentions_of

_ON_TOKENS = [stage for stage in STAGES if stage.name not in ("normalise", "tokenise", "values")]


def predict_mentions(
    recognizer: Recognizer, golds: Sequence[GoldText], *, gold_tokens: bool = False
) -> list[list[Mention]]:
    if not gold_tokens:
        found = recognizer.recognize([gold.text for gold in golds])
        return [[Mention(e.start, e.end, e.type, e.confidence) for e in text] for text in found]
    batch = Batch([Article(id="", body=gold.text) for gold in golds])
    batch.tokens = corpus_tokens(golds)
    for stage in _ON_TOKENS:
        stage.run(recognizer, batch)
    return mentions_of(batch.spans, batch.tokens, golds)
