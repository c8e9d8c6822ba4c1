"""The stages from text to entities."""

from typing import TYPE_CHECKING, Any

from ..schemas.settings import ModelSettings, NamingSettings

if TYPE_CHECKING:
    from .recognizer import Recognizer

__all__ = ["ModelSettings", "NamingSettings", "Recognizer"]


def __getattr__(name: str) -> Any:
    # Late, so that a search, which needs only names, does not load onnxruntime.
    if name == "Recognizer":
        from .recognizer import Recognizer

        return Recognizer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
