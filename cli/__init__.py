"""The `namyab` command: argument parsing and printing only."""

from .main import main

__all__ = ["main"]
