"""Whatever depends on a word alone is computed once for each distinct word."""

import threading
from collections.abc import Callable
from itertools import repeat

import numpy as np

CAPACITY = 100_000
_LONGEST_KEPT = 40  # letters; so that a full cache has a known size


class WordCache:
    """`compute` gives one row for each word. A full cache starts afresh."""

    def __init__(
        self, compute: Callable[[list[str]], np.ndarray], capacity: int = CAPACITY
    ) -> None:
        self._compute = compute
        self._capacity = capacity
        self._places: dict[str, int] = {}
        self._used = 0
        self._rows: np.ndarray | None = None
        self._lock = threading.Lock()

    def __call__(self, words: list[str]) -> np.ndarray:
        if not 0 < len(words) <= self._capacity:
            return self._compute(words)
        with self._lock:
            if self._used + len(words) > self._capacity:
                self._places, self._used = {}, 0
            places = np.fromiter(map(self._places.get, words, repeat(-1)), np.intp, len(words))
            if len(missing := np.flatnonzero(places < 0)):
                places[missing] = self._add([words[at] for at in missing.tolist()])
            assert self._rows is not None
            return self._rows.take(places, axis=0)

    def _add(self, words: list[str]) -> np.ndarray:
        rows = self._compute(words)
        if self._rows is None:
            self._rows = np.empty((self._capacity, *rows.shape[1:]), rows.dtype)
        start, self._used = self._used, self._used + len(words)
        self._rows[start : self._used] = rows
        self._places.update({w: at for at, w in enumerate(words, start) if len(w) <= _LONGEST_KEPT})
        return np.arange(start, self._used)
