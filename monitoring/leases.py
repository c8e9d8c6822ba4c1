"""Lets one worker at a time do a job. A dead one's lease runs out."""

import secrets
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from ..stores.protocol import RecordStore
from .records import from_record, to_record


class _Held(Struct, frozen=True):
    holder: str
    until: datetime


class Lease:
    def __init__(self, store: RecordStore, kind: str, id: str) -> None:
        """`kind` and `id` are those of its record."""
        self._store, self._kind, self._id = store, kind, id
        self._holder = secrets.token_hex(8)

    def hold(self, length: timedelta) -> bool:
        """From now on, however long we had it for. False while another has it."""
        now = datetime.now(UTC)
        [record] = self._store.get_records(self._kind, [self._id])
        held = record and from_record(record, _Held)
        if held and held.holder != self._holder and held.until > now:
            return False
        ours = to_record(_Held(self._holder, now + length))
        return self._store.swap_record(self._kind, self._id, ours, record and record.version)
