"""hazm's letter forms and affixes.

`import hazm` takes over a second, as it loads NLTK and SciPy, so its module of constants is run
on its own. Training imports all of hazm, for its lemmatiser.
"""

import runpy
from importlib.util import find_spec
from pathlib import Path

_spec = find_spec("hazm")
if _spec is None or _spec.origin is None:
    raise ModuleNotFoundError("No module named 'hazm'", name="hazm")
_constants = runpy.run_path(str(Path(_spec.origin).with_name("constants.py")))

LETTER_FORMS: dict[str, str] = dict(
    zip(_constants["TRANSLATION_SRC"], _constants["TRANSLATION_DST"], strict=False)
)
SUFFIXES: frozenset[str] = frozenset(_constants["SUFFIXES"])
