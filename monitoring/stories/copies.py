"""Decides which sketches are copies of one report. The thresholds are tuned on labelled pairs."""

from collections.abc import Sequence

import numpy as np

from ...text.pieces import HashSet
from .sketches import DAY, HASHES, joined

WINDOW = 3 * DAY  # between an article and the copy that it joins
_LIFETIME = 7  # days; without an end, a daily notice would be one story for ever
_SAME_DAY = 15 * 3600
_NEIGHBOURS = 3  # so that a thousand copies cost a thousand times one, and no more
_FILTER_BITS = 22  # for the tens of thousands of bands in a batch
_LEAST_SHARED = 4  # shingles
# The share of the shorter text that is in the longer one.
_REPEAT = 0.88
# Captions of different pictures share half their words, so the shorter a text, the more is asked.
_REWRITE_LENGTHS, _REWRITE_SHARES = (10, 45), (0.65, 0.3)
_LEAST_JACCARD, _CLOSE = 0.15, 0.6
_SHORT = 28  # shingles: a line or two, where one name or word makes it another report


def _bands_of(rows: np.ndarray) -> np.ndarray:
    """Each two hashes as one number. Copies nearly always agree in one of these."""
    return np.ascontiguousarray(rows["minhash"]).view("<u4")


def related(blocks: Sequence[np.ndarray], new: np.ndarray) -> np.ndarray:
    """The blocks' rows that share a band or their article with a new one."""
    if not blocks:
        return joined([])
    is_band, is_article = HashSet(_bands_of(new), _FILTER_BITS), HashSet(new["article"])
    return joined(
        rows[is_band(_bands_of(rows)).any(axis=1) | is_article(rows["article"])] for rows in blocks
    )


def would_join(some: np.ndarray, others: np.ndarray) -> bool:
    """Whether one of each, though in two stories, are one article or copies of one report."""
    if not len(some):
        return False
    _, here, there = np.intersect1d(some["article"], others["article"], return_indices=True)
    if (some["founder"][here] != others["founder"][there]).any():
        return True
    rows = joined([some, others])
    order = np.argsort(rows["time"], kind="stable")
    rows, side = rows[order], order >= len(some)
    earlier, later = _candidates(rows, others)
    apart = (side[earlier] != side[later]) & (rows["founder"][earlier] != rows["founder"][later])
    return bool(_closeness(rows, earlier[apart], later[apart])[0].any())


def join_stories(known: np.ndarray, new: np.ndarray) -> None:
    """Give each new row the story of its closest copy among the known and the earlier new ones."""
    rows = np.concatenate([known, new])
    order = np.argsort(rows["time"], kind="stable")
    rows, is_new = rows[order], order >= len(known)
    earlier, later = _candidates(rows, new)
    # A late arrival joins what is known, even if that was published after it.
    turned = is_new[earlier] & ~is_new[later]
    joining, target = np.where(turned, earlier, later), np.where(turned, later, earlier)
    joining, target = joining[is_new[joining]], target[is_new[joining]]
    closeness, repeats = _closeness(rows, joining, target)
    ranked = np.lexsort((-closeness, joining))
    ranked = ranked[closeness[ranked] > 0]

    founders, days, sources, settled = rows["founder"], rows["founded"], rows["source"], -1
    ran = set(zip(founders.tolist(), sources.tolist(), strict=True))
    pairs = (
        column[ranked].tolist() for column in (joining, target, repeats | (closeness >= _CLOSE))
    )
    for one, other, close in zip(*pairs, strict=True):
        if one == settled or abs(days[one] - days[other]) > _LIFETIME:
            continue
        # An outlet that has run a story and then writes something like it has more to tell.
        if close or (founders[other], sources[one]) not in ran:
            founders[one], days[one], settled = founders[other], days[other], one
            ran.add((founders[one], sources[one]))
    for field in ("founder", "founded"):
        new[field][order[is_new] - len(known)] = rows[field][is_new]


def _candidates(rows: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows that share one of `new`'s bands, and are next in time among those with it."""
    bands = _bands_of(rows)
    wanted = HashSet(_bands_of(new), _FILTER_BITS)(bands)
    wanted &= (rows["shingles"] >= _LEAST_SHARED)[:, None]
    places = np.nonzero(wanted)[0].astype(np.uint64)
    entries = np.sort(bands[wanted].astype(np.uint64) << 32 | places)
    bands, places = entries >> 32, entries & 0xFFFFFFFF
    pairs = [
        (places[:-step] << 32 | places[step:])[bands[:-step] == bands[step:]]
        for step in range(1, _NEIGHBOURS + 1)
    ]
    ordered = np.sort(np.concatenate(pairs)).astype(np.int64)
    unique = ordered[np.diff(ordered, prepend=-1) != 0]  # np.unique takes five times as long
    earlier, later = unique >> 32, unique & 0xFFFFFFFF
    near = (earlier < later) & (rows["time"][later] - rows["time"][earlier] <= WINDOW)
    return earlier[near], later[near]


def _closeness(
    rows: np.ndarray, ones: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's Jaccard similarity, or 0 if it is not one story; and whether it is a repeat."""
    a, b = rows.take(ones), rows.take(others)
    jaccard = np.count_nonzero(a["minhash"] == b["minhash"], axis=1) / HASHES
    shared = jaccard / (1 + jaccard) * (a["shingles"] + b["shingles"])
    shorter = np.minimum(a["shingles"], b["shingles"])
    contained = shared / shorter
    one_outlet = a["source"] == b["source"]
    same_day = np.abs(a["time"] - b["time"]) <= _SAME_DAY
    numbers, other_numbers = _compare(a["numbers"], b["numbers"])
    names, other_names = _compare(a["names"], b["names"])
    days, other_days = _compare(a["days"], b["days"])

    # Outlets reword one another within hours. What resembles an outlet's own text, or that of
    # another day, is mostly a template filled in anew, unless it is repeated word for word.
    rewrite = same_day & ~one_outlet & (2 * other_numbers <= numbers)
    rewrite &= contained >= np.interp(shorter, _REWRITE_LENGTHS, _REWRITE_SHARES)
    rewrite &= (names > 0) | (other_names == 0) | (contained >= _REPEAT) | (shorter >= _SHORT)
    repeat = (contained >= _REPEAT) & (other_numbers == 0) & (2 * other_names <= names)
    verbatim = (jaccard >= 0.8) & (contained >= 0.95)
    repeat &= same_day | verbatim | (shorter >= _SHORT)
    # «امروز» is another day in a copy made after midnight, and in an outlet's next daily notice.
    repeat &= same_day | (days > 0) | (other_days == 0) | (verbatim & ~one_outlet)
    # A long text holds a short one's stock phrases by chance, and the estimate is poor there.
    enough = (shared >= _LEAST_SHARED) & (jaccard >= _LEAST_JACCARD)
    return jaccard * (enough & (rewrite | repeat)), repeat


def _compare(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many members two sets share, and how many one has in place of the other's."""
    shared, only_a, only_b = (
        np.bitwise_count(bits).sum(axis=1) for bits in (a & b, a & ~b, b & ~a)
    )
    return shared, np.minimum(only_a, only_b)
