"""What `ingest` and `watch` add to the register as they go: a small layer over the learned one."""

import time
from collections.abc import Sequence
from datetime import timedelta

from ....models.naming.linking.finder import Finder
from ....models.naming.register.register import Register
from ....schemas import Article
from ....schemas.entity import ENTITY_TYPES
from ...leases import Lease
from ..storage import LEARNED, RECENT, StoredRegister, read_head, read_more, save_layer
from .evidence import Evidence, count_written, gather, letters_to_count
from .layer import learn

_ROWS = 5_000  # in each table; some days' names
_EVIDENCE = "evidence"
# A live source is learned from whole. Of an archive that pours in, a sample must do until
# `reprocess`: gathering and saving each take this share of the time, after a first few seconds.
_SHARE, _ALLOWANCE = 0.01, 1.0
_POURING_SAVE = 300  # seconds between two savings then, as each empties the namer's caches
_TRIES = 5
_TURNS = "register-lease"  # the kind of this record
_LONGEST_TURN = timedelta(minutes=1)
_REST = 10  # times a saving's length until another worker's, as all must take up each


class RecentLearner:
    """Workers share the evidence through the store, and save by compare-and-set."""

    def __init__(self, register: StoredRegister) -> None:
        self._register, self._pending = register, Evidence()
        self._turn = Lease(register.store, _TURNS, RECENT)
        self._gathering, self._saving = _Budget(), _Budget()
        self._saved = time.monotonic()
        self._types, self._is_urgent = set(ENTITY_TYPES), False

    def observe(self, articles: Sequence[Article]) -> None:
        # Nobody can search a type of their own by name until the register knows of it.
        types = {entity.type for article in articles for entity in article.entities} - self._types
        if articles and (types or self._gathering.is_left()):
            began = time.thread_time()
            evidence = gather(articles)
            evidence.add(count_written(articles, Finder(letters_to_count(evidence))))
            self._pending.renew(evidence, _ROWS)
            self._types, self._is_urgent = self._types | types, self._is_urgent or bool(types)
            self._gathering.spend(began)

    def is_due(self, is_pouring: bool) -> bool:
        is_time = not is_pouring or time.monotonic() > self._saved + _POURING_SAVE
        return bool(self._pending) and (self._is_urgent or (is_time and self._saving.is_left()))

    def save_in_turn(self) -> None:
        """Of workers that save at once all but one would start again, each time."""
        if self._is_urgent:
            self.save()
        elif self._turn.hold(_LONGEST_TURN):
            began = time.thread_time()
            self.save()
            self._turn.hold(timedelta(seconds=_REST * (time.thread_time() - began)))

    def save(self) -> None:
        """If other workers keep coming first, what is pending waits for the next time."""
        began = time.thread_time()
        if self._pending and any(self._try_saving() for _ in range(_TRIES)):
            self._pending, self._is_urgent = Evidence(), False
        self._saving.spend(began)
        self._saved = time.monotonic()

    def _try_saving(self) -> bool:
        store = self._register.store
        learned, _ = read_head(store, LEARNED)
        recent, version = read_head(store, RECENT)
        basis = learned.generation if learned else ""
        below = [self._register.layer(learned)] if learned else []
        evidence, earlier = Evidence(), None
        if recent and recent.basis == basis and (kept := read_more(store, recent, _EVIDENCE)):
            evidence = Evidence.unpacked(kept)
            earlier = Register([*below, self._register.layer(recent)])
        evidence.renew(self._pending, _ROWS)
        layer = learn(evidence, Register(below), earlier, is_partial=True)
        return save_layer(
            store, RECENT, layer, (recent, version), basis, more={_EVIDENCE: evidence.packed()}
        )


class _Budget:
    """Seconds of work, which the passing time refills."""

    def __init__(self) -> None:
        self._left, self._filled = _ALLOWANCE, time.monotonic()

    def is_left(self) -> bool:
        now = time.monotonic()
        self._left = min(_ALLOWANCE, self._left + _SHARE * (now - self._filled))
        self._filled = now
        return self._left > 0

    def spend(self, since: float) -> None:
        self._left -= time.thread_time() - since
