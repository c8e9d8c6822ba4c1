"""Keeps each step's result, so that a run that was stopped goes on where it was."""

import logging
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from ..schemas.article import digest

log = logging.getLogger(__name__)

type Files = dict[str, bytes]


def fingerprint(*inputs: Any) -> str:
    return digest(msgspec.json.encode(inputs, order="sorted").decode())[:12]


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder

    def step(self, name: str, key: str, run: Callable[[], Files]) -> Files:
        """`key` is a fingerprint of all that the step depends on."""
        path = self.folder / f"{name}-{key}.zip"
        if path.exists():
            log.info("%s: taken from %s", name, path)
            with zipfile.ZipFile(path) as archive:
                return {member: archive.read(member) for member in archive.namelist()}
        log.info("%s: started", name)
        start = time.monotonic()
        files = run()
        partial = path.with_suffix(".partial")
        with zipfile.ZipFile(partial, "w") as archive:
            for member, content in files.items():
                archive.writestr(member, content)
        partial.replace(path)
        log.info("%s: done in %.0f s", name, time.monotonic() - start)
        return files
