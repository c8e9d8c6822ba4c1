"""Where the sources leave their articles, and the worker gathers its batches."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..schemas import Article, DeadLetter

type Item = Article | DeadLetter
type Place = tuple[str, int | None]  # an item's origin and position, should it become a dead letter

_CHARS_PER_UNIT = 10_000


def weight(item: Item) -> int:
    """A very long article counts as several, so that a batch's size bounds its memory."""
    if isinstance(item, DeadLetter):
        return 1 + len(item.raw) // _CHARS_PER_UNIT
    chars = len(item.title) + len(item.summary) + len(item.body) + len(str(item.extra))
    return 1 + chars // _CHARS_PER_UNIT


@dataclass(frozen=True)
class Parcel:
    items: Sequence[Item]
    places: Sequence[Place]
    # Called on the worker's thread, in the order of arrival, once the store holds every item.
    # It is called again if it raises StoreUnavailableError.
    confirm: Callable[[], None]
    polled: bool = False  # from a feed, not from a topic
    arrived: float = field(default_factory=time.monotonic)

    @cached_property
    def size(self) -> int:
        return max(1, sum(map(weight, self.items)))


class Inbox:
    def __init__(self) -> None:
        self._parcels: deque[Parcel] = deque()
        self._changed = threading.Condition()
        self.size = 0

    def put(self, parcel: Parcel) -> None:
        with self._changed:
            self._parcels.append(parcel)
            self.size += parcel.size
            self._changed.notify()

    def gather(self, size: int, wait: float, idle: float) -> list[Parcel]:
        """Parcels up to `size`, or all once the oldest is `wait` old; none after `idle`."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._parcels, idle):
                return []
            left = self._parcels[0].arrived + wait - time.monotonic()
            full = self._changed.wait_for(lambda: self.size >= size, min(left, idle))
            if not full and left > idle:
                return []
            batch: list[Parcel] = []
            while self._parcels and size > 0:
                batch.append(self._parcels.popleft())
                size -= batch[-1].size
                self.size -= batch[-1].size
            return batch
