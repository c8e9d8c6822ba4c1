"""What each code point becomes, as an array, so that a whole text is looked up at once."""

from collections.abc import Callable

import numpy as np

_UNSEEN, DROPPED, SEVERAL = 0, -1, -2


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.int32)


class CodeTable:
    """Filled in as code points are met. `change` gives a letter's replacement, never a NUL."""

    def __init__(self, change: Callable[[str], str]) -> None:
        self._change = change
        self._table = np.zeros(0x110000, dtype=np.int32)

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        """For each code point its replacement's, or `DROPPED` for none, or `SEVERAL`."""
        changed = self._table.take(codes)
        if changed.all():
            return changed
        for code in np.unique(codes[changed == _UNSEEN]).tolist():
            letters = self._change(chr(code))
            self._table[code] = (
                ord(letters) if len(letters) == 1 else SEVERAL if letters else DROPPED
            )
        return self._table.take(codes)
