"""Refuses a store that a newer release has written."""

from .. import __version__
from ..schemas.errors import StoreError


def check_format(store: str, found: int, known: int) -> None:
    if found > known:
        raise StoreError(
            f"{store} is in format {found}, from a newer release; namyab {__version__} "
            f"reads up to format {known}. Upgrade namyab"
        )
