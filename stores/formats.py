"""Refuses a store that a newer release has written."""

from ..schemas.errors import StoreError


def check_format(store: str, found: int, known: int) -> None:
    if found > known:
        raise StoreError(
            f"{store} is in format {found}, from a newer release; this one "
            f"reads up to format {known}. Upgrade namyab"
        )
