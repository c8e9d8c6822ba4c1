"""The folder of corpora, news and feeds, which is not part of the repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("NAMYAB_DATA", ROOT.parent / "shared"))


def data_path(name):
    path = DATA / name
    if not path.exists():
        pytest.skip(f"needs {name} in the data folder (set NAMYAB_DATA)")
    return path
