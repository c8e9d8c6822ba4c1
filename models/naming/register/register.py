"""The layers as one register: shipped, then learned, then judged."""

from collections.abc import Sequence
from functools import cached_property

from ....schemas.entity import NAME_TYPES
from ..keys import type_of
from ..word_lists import plain
from .judgements import Judged, Judgement
from .outlines import outline, shipped_outlines
from .shipped import shipped
from .things import Layer, Name, Thing


class Register:
    """It never changes: new learning or a new judgement makes a new one."""

    def __init__(self, learned: Sequence[Layer] = (), judgements: Sequence[Judgement] = ()) -> None:
        """Both are oldest first."""
        self.learned, self.judgements = tuple(learned), tuple(judgements)
        self._below = _Unjudged(self.learned)
        self._judged = Judged(self.judgements, self._below.owner)
        self.judgements_about = self._judged.about

    def thing(self, key: str) -> Thing | None:
        """The thing that has this key, or a name with it that means nothing else."""
        return self._judged.thing(key) if self.judgements else self._below.owner(key)

    def name(self, key: str) -> Name | None:
        """What the spelling with this key can mean; None if the register has never met it."""
        name = self._below.name(key)
        if not self.judgements:
            return name
        if thing := self.thing(key):
            return Name((thing.key,))
        if not name:
            return None
        barred = self._denied(key)
        things = dict.fromkeys(thing.key for thing in map(self.thing, name.things) if thing)
        strangers = name.strangers + sum(barred[key] for key in things if key in barred)
        return Name(tuple(key for key in things if key not in barred), strangers)

    def look_up(self, type: str, text: str, key: str) -> Name | None:
        """As `name`, and failing that by the outline of `text`, whose key is `key`."""
        if (name := self.name(key)) is not None or type not in NAME_TYPES:
            return name
        form, field = outline(type, text)
        name = self.name(form if form in shipped().names else shipped_outlines().get(form, form))
        if not (name and name.things):
            return name if name and name.strangers else None
        # «روزنامه استقلال» is not the club.
        fitting = [
            thing.key
            for thing in self.things_of(name)
            if (field in ("", "place") or thing.field in ("", field))
            and thing.key not in self._denied(key)
        ]
        return Name(tuple(fitting), name.strangers) if fitting else None

    def things(self) -> list[Thing]:
        """All of them, those of most stories first. This reads every shard."""
        judged = (key for it in self.judgements for key in (it.a, it.b))
        keys = {*judged, *(key for layer in self._below.layers for key in layer.things)}
        things = {thing.key: thing for thing in map(self.thing, keys) if thing}
        return sorted(things.values(), key=lambda thing: (-thing.stories, thing.key))

    def things_of(self, name: Name) -> list[Thing]:
        return [thing for key in name.things if (thing := self.thing(key))]

    def group(self, thing: Thing) -> list[str]:
        """The keys under which its mentions are stored, those linked by an earlier register too."""
        usual = (key for key in thing.short if thing.key in (self.name(key) or Name()).things)
        return [thing.key, *thing.keys, *usual]

    @cached_property
    def findable(self) -> dict[str, str]:
        found = {}
        for layer in reversed(self._below.layers):
            found.update(layer.findable)
        for it in self.judgements:
            for key, name in ((it.a, it.a_name), (it.b, it.b_name)):
                # A word that learning found to be common stays in need of its context.
                if it.verdict == "same" and type_of(key) in NAME_TYPES and len(plain(name)) > 2:
                    found.setdefault(plain(name), type_of(key))
        return found

    @cached_property
    def credits(self) -> dict[str, frozenset[str]]:
        sources = {source for layer in self.learned for source in layer.credits}
        return {
            source: frozenset(it for layer in self.learned for it in layer.credits.get(source, ()))
            for source in sources
        }

    @cached_property
    def types(self) -> list[str]:
        """Those beyond the built-in ones that the archive or a judgement has."""
        judged = (type_of(key) for it in self.judgements for key in (it.a, it.b))
        met = {*judged, *(type for layer in self.learned for type in layer.types)}
        return sorted(met - set(NAME_TYPES))

    def _denied(self, key: str) -> dict[str, int]:
        """The things that editors have said a name is not, and their stories."""
        others = (
            it.a if it.b == key else it.b
            for it in self._judged.about([key])
            if it.verdict == "different"
        )
        return {thing.key: thing.stories for thing in map(self.thing, others) if thing}


class _Unjudged:
    """Apart from the register, so that an outdated one is in no cycle, and is freed at once."""

    def __init__(self, learned: Sequence[Layer]) -> None:
        self._learned = learned

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        return *reversed(self._learned), shipped()

    def name(self, key: str) -> Name | None:
        for layer in self.layers:
            if (name := layer.names.get(key)) is not None:
                return name
            if key in layer.things:
                return Name((key,))
        return None

    def owner(self, key: str) -> Thing | None:
        if not ((name := self.name(key)) and name.is_sure):
            return None
        things = (layer.things.get(name.things[0]) for layer in self.layers)
        return next(filter(None, things), None)
