"""Whatever depends on a word alone is computed once for each distinct word."""

import threading
from collections.abc import Callable
from itertools import repeat

import numpy as np

CAPACITY = 32_000
_LONGEST_KEPT = 40  # letters; so that a full cache has a known size


class WordCache:
    """`compute` gives one row for each word. New words replace those longest unused."""

    def __init__(
        self, compute: Callable[[list[str]], np.ndarray], capacity: int = CAPACITY
    ) -> None:
        self._compute = compute
        self._places: dict[str, int] = {}
        self._words: list[str | None] = [None] * capacity
        self._last_used = np.zeros(capacity, np.int64)
        self._calls = 0
        self._free: list[int] = list(range(capacity - 1, -1, -1))
        self._rows: np.ndarray | None = None
        self._lock = threading.Lock()

    def __call__(self, words: list[str]) -> np.ndarray:
        if not 0 < len(words) <= len(self._words) // 2:
            return self._compute(words)
        with self._lock:
            self._calls += 1
            places = np.fromiter(map(self._places.get, words, repeat(-1)), np.intp, len(words))
            self._last_used[places[places >= 0]] = self._calls
            if len(missing := np.flatnonzero(places < 0)):
                places[missing] = self._add([words[at] for at in missing.tolist()])
            assert self._rows is not None
            return self._rows.take(places, axis=0)

    def _add(self, words: list[str]) -> list[int]:
        rows = self._compute(words)
        if self._rows is None:
            self._rows = np.empty((len(self._words), *rows.shape[1:]), rows.dtype)
        if len(self._free) < len(words):
            self._make_room(max(len(words), len(self._words) // 8))
        places = self._free[-len(words) :]
        del self._free[-len(words) :]
        self._rows[places], self._last_used[places] = rows, self._calls
        for word, place in zip(words, places, strict=True):
            if len(word) <= _LONGEST_KEPT:
                self._places[word], self._words[place] = place, word
        return places

    def _make_room(self, count: int) -> None:
        self._last_used[self._free] = 0
        self._free = np.argpartition(self._last_used, count)[:count].tolist()
        for place in self._free:
            if (word := self._words[place]) is not None:
                self._places.pop(word, None)
                self._words[place] = None
