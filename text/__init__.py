"""Persian as it is written: folding, tokens and sentences, numbers and calendars."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .tokens import Token

__all__ = ["tokenize"]


def tokenize(text: str) -> "list[list[Token]]":
    """The sentences of a text, each a list of tokens with `text`, `start` and `end`."""
    from .tokens import cut_text  # here, so that a search does not load numpy

    return cut_text(text)
