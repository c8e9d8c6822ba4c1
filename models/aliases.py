"""Alias files: on each line a type, the name to show, its other names and a Wikidata id."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..schemas.errors import SettingsError

_FIRST_CELL = re.compile(r'[\s,;|]*"?[A-Za-z][A-Za-z0-9_+ -]*"? *([\t,;|])')
_WIKIDATA = re.compile(r"[Qq]\d+")


class Alias(NamedTuple):
    type: str
    name: str
    others: tuple[str, ...]
    wikidata: str | None


def read_aliases(path: Path) -> Iterator[Alias]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise SettingsError(f"alias file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"alias file {path} is not UTF-8; save it as UTF-8") from None
    for number, line in enumerate(lines, 1):
        if not line.strip(' \t,;|"') or line.lstrip(' "').startswith(("#", "sep=")):
            continue
        # Names may hold any separator, but a type holds none: the one after it is the line's.
        start = _FIRST_CELL.match(line)
        row = next(csv.reader([line], delimiter=start[1], skipinitialspace=True)) if start else []
        types, *cells = [cell.strip() for cell in row if cell.strip()] or [""]
        if types.lower() == "type":
            continue
        ids = [cell.upper() for cell in cells if _WIKIDATA.fullmatch(cell)]
        names = [cell for cell in cells if not _WIKIDATA.fullmatch(cell)]
        if not names or len(ids) > 1 or not re.fullmatch(r"[\w-]+( *\+ *[\w-]+)*", types):
            raise SettingsError(
                f"{path} line {number}: expected a type, a name, its other names and at most one "
                f"Wikidata id, as in 'LOC,هلند,نیدرلند,Q55'; found {line[:60]!r}. "
                "Begin a title or comment with #"
            )
        for type in types.upper().split("+"):
            yield Alias(type.strip(), names[0], tuple(names[1:]), ids[0] if ids else None)
