"""Which model is the newer one. Versions are digests, so the store remembers their order."""

import time
from dataclasses import dataclass

from ..models import Recognizer
from ..schemas import Article
from ..stores import Store


@dataclass(frozen=True)
class Newer:
    """The versions that the store has met and that are newer than a recognizer's."""

    model: str
    models: frozenset[str] = frozenset()
    namings: frozenset[str] = frozenset()

    def made(self, article: Article) -> bool:
        same_model = article.model == self.model
        return article.model in self.models or (same_model and article.naming in self.namings)


def introduce(store: Store, recognizer: Recognizer, as_newest: bool = False) -> None:
    """A later bundle is newer; with one bundle, the lists and aliases that the store met later."""
    for kind, versions, rank in _lines(recognizer):
        known = _known(store, kind)
        if as_newest:
            trained, met = max([rank, *known.values()])
            rank = [trained, max(met + 1e-3, rank[1])]
            store.put_records(kind, {name: {"rank": rank} for name in versions})
        elif new := [version for version in versions if version not in known]:
            store.add_records(kind, {name: {"rank": known.get(versions[0], rank)} for name in new})


def newer_than(store: Store, recognizer: Recognizer) -> Newer:
    found = []
    for kind, versions, rank in _lines(recognizer):
        known = _known(store, kind)
        own = known.get(versions[0], rank)
        found.append(frozenset(name for name, other in known.items() if other > own) - {*versions})
    return Newer(recognizer.version, *found)


def _lines(recognizer: Recognizer) -> list[tuple[str, list[str], list[float]]]:
    """Each kind of version, ours of that kind, and their rank if the store has not met them."""
    now, namer = time.time(), recognizer.namer
    return [
        ("model_order", [recognizer.version], [recognizer.trained_at.timestamp(), now]),
        # Merges come from the store, so no machine is behind on them: they share a rank.
        ("naming_order", [namer.with_merges(()).version, namer.version], [0.0, now]),
    ]


def _known(store: Store, kind: str) -> dict[str, list[float]]:
    return {record.id: record.value["rank"] for record in store.records(kind)}
