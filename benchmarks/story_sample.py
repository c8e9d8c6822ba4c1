"""Draws the pairs of story_pairs.tsv, by a measure of its own and not by the stories found."""

import argparse
import random
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from namyab.schemas import Article
from namyab.stores import open_store
from namyab.stores.words import words

# Each stratum's share of a sample: hours apart, and the share of words in common (Jaccard).
STRATA = {
    ("near", 0.35): 0.15,
    ("near", 0.5): 0.2,
    ("near", 0.65): 0.2,
    ("near", 0.8): 0.2,
    ("far", 0.5): 0.25,
}
NEAR, FAR = timedelta(hours=18), timedelta(days=3)
SAMPLES = {"tune": 160, "test": 300}


def draw(articles: Sequence[Article], rng: random.Random) -> list[tuple[str, Article, Article]]:
    """Pairs that share five words in a row. No article is in two pairs."""
    dated = sorted((a for a in articles if a.published), key=lambda a: (a.published, a.uid))
    texts = [words(re.sub(r"@\w+", "", f"{a.title} {a.body or a.summary}")) for a in dated]
    last: dict[int, int] = {}
    strata = defaultdict(list)
    for at, text in enumerate(texts):
        runs = {hash(text[n : n + 5]) for n in range(min(len(text) - 4, 80))}
        mine = set(text)
        for other in sorted({last[run] for run in runs if run in last}):
            gap = dated[at].published - dated[other].published
            if gap <= FAR:
                share = len(mine.intersection(texts[other])) / len(mine.union(texts[other]))
                kind = "near" if gap <= NEAR else "far"
                if fitting := [s for s in STRATA if s[0] == kind and share >= s[1]]:
                    strata[max(fitting)].append((other, at))
        last |= dict.fromkeys(runs, at)
    drawn, used = [], set()
    for stratum, share in STRATA.items():
        rng.shuffle(pairs := strata[stratum])
        fresh = (pair for pair in pairs if used.isdisjoint(pair))
        for sample, size in SAMPLES.items():
            for _ in range(round(size * share)):
                used.update(pair := next(fresh))
                drawn.append((sample, dated[pair[0]], dated[pair[1]]))
    rng.shuffle(drawn)
    return drawn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", help="one that holds all of the data folder's news")
    with open_store(parser.parse_args().store, create=False) as store:
        articles = [stored.article for stored in store.scan()]
    for sample, first, second in draw(articles, random.Random(1)):
        print(sample, first.source, first.id, second.source, second.id, sep="\t")


if __name__ == "__main__":
    main()
