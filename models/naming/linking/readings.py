"""What a spelling says by itself, before its article is asked."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate

from msgspec import Struct

from ....schemas.entity import NAME_TYPES, ORGANISATION, PERSON
from ..keys import Core, core_of, key_of
from ..register.outlines import outline, plain_word, without_honorifics, words_of
from ..register.register import Register
from ..register.shipped import country_names, provinces
from ..register.things import Thing
from .cutting import Part, cut

_CACHED = 20_000
_LONGEST_BEGINNING = 5  # words
_LONGEST_CACHED = 200  # characters, so that the cache is bounded in bytes too


class Reading(Struct, gc=False):
    key: str  # of the spelling
    name: str
    bare: str  # its key without any title
    thing: Thing | None = None  # if it can mean only one
    choices: Sequence[Thing] | None = None  # if it is short or ambiguous
    strangers: float = 0.0
    parts: tuple[Part, ...] | None = None  # if it is no name: the names in it
    short: tuple[str, ...] = ()  # the keys of what could stand for this person in an article
    is_whole: bool = False  # «امام خمینی» is no short name of another «خمینی» in the article
    without_country: str = ""  # the key of a foreign body's name without its country
    beginnings: tuple[str, ...] = ()  # the keys of what could stand for this body in an article
    weights: dict[int | None, list[float]] | None = None  # of the choices, by month
    province: Thing | None = None  # that has this town's name


class Reader:
    def __init__(self, register: Register, cuts: bool) -> None:
        # A cached method would be a cycle, and keep each outdated register until a full collection.
        self._read = partial(_read, register, lru_cache(_CACHED // 4)(register.thing), cuts)
        self._cached = lru_cache(_CACHED)(self._read)

    def read(self, type: str, text: str) -> Reading:
        return (self._cached if len(text) <= _LONGEST_CACHED else self._read)(type, text)


def _read(
    register: Register, thing: Callable[[str], Thing | None], cuts: bool, type: str, text: str
) -> Reading:
    core = core_of(type, text)
    key = f"{type}:{core.letters}"
    reading, name = Reading(key, core.name, key), register.look_up(type, text, key)
    things = [*filter(None, map(thing, name.things))] if name else []
    if name is None:
        can_cut = cuts and type in NAME_TYPES
        parts = cut(type, text, register.findable.get) if can_cut else None
        reading.parts = parts if parts is None else tuple(parts)
    elif things and name.is_sure:
        reading.thing = things[0]
        if province := provinces().get(things[0].key):
            reading.province = thing(province)
    elif things or name.strangers:
        reading.choices, reading.strangers, reading.weights = things, name.strangers, {}
    elif cuts:
        reading.parts = ()
    if " " in core.name and type == PERSON:
        _add_short_names(reading, text, core)
    elif " " in core.name and type == ORGANISATION:
        reading.without_country = _without_country(core.name)
        reading.beginnings = _beginnings(core.name) if reading.thing else ()
    return reading


def _add_short_names(reading: Reading, text: str, core: Core) -> None:
    words = without_honorifics(written := words_of(core.name))
    is_bare = words == written and " ال" not in core.name
    reading.bare = bare = reading.key if is_bare else outline(PERSON, text).key
    given = (f"{PERSON}:{words[0]}",) if core.surnames and words[1:] else ()
    reading.short = (*(key for it in core.surnames if (key := f"{PERSON}:{it}") != bare), *given)
    reading.is_whole = bare != reading.key and bool(reading.thing and reading.thing.about)


def _beginnings(name: str) -> tuple[str, ...]:
    """With and without the «ی» that joins them to the rest: «صبای قم»."""
    words = words_of(name)[:_LONGEST_BEGINNING]
    keys = [f"{ORGANISATION}:{it}" for it in accumulate(words[:-1])]
    return *keys, *(key[:-1] for key in keys if key.endswith(("ای", "وی")))


def _without_country(name: str) -> str:
    for size in (1, 2):
        rest, *tail = name.rsplit(" ", size)
        if "".join(map(plain_word, tail)) in country_names():
            return key_of(ORGANISATION, rest)
    return ""
