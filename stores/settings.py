"""Where a store is, and how to log in to it."""

import os
import re
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from msgspec.structs import replace

from ..schemas.settings import Config, Section

# Up to the last @, as people paste passwords with / or @ in them unescaped.
_LOGIN = re.compile(r"(?<=://)(.*)@", re.DOTALL)
_URL_VARIABLES = ("NAMYAB_STORE", "NAMYAB_STORE_URL")


class StoreSettings(Section, frozen=True):
    url: str = "namyab.db"  # a SQLite path, or http(s)://host:9200/index
    api_key: str | None = None
    username: str | None = None
    password: str | None = None
    ca_file: Path | None = None
    timeout: float = 30.0  # seconds to wait for the server's answer, or for SQLite's lock
    shards: int = 1  # of an index that is yet to be made
    replicas: int | None = None  # None: one if the cluster has a second node

    def __post_init__(self) -> None:
        if self.timeout <= 0 or self.shards < 1 or (self.replicas or 0) < 0:
            raise ValueError("timeout and shards must be above 0, and replicas at least 0")

    @classmethod
    def read(cls, config: Config, flag: str | None = None) -> Self:
        """A SQLite path in namyab.toml is relative to that file, as every other path there is."""
        settings = config.section("store", cls, url=flag)
        given_here = flag is not None or any(map(os.environ.get, _URL_VARIABLES))
        if given_here or settings.is_server or config.path.parent == Path():
            return settings
        return replace(settings, url=str(config.path.parent / Path(settings.url).expanduser()))

    @property
    def is_server(self) -> bool:
        return "://" in self.url

    @property
    def name(self) -> str:
        """The URL without any user and password in it."""
        return _LOGIN.sub("", self.url)

    @property
    def login(self) -> tuple[str, str] | None:
        """User and password: those in the URL, else the settings'."""
        found = _LOGIN.search(self.url)
        user, _, password = (found[1] if found else "").partition(":")
        user = unquote(user) or self.username
        return (user, unquote(password) or self.password or "") if user else None

    def without_secrets(self) -> Self:
        """Fit to be sent to a cluster's workers, which then call `with_secrets_from_variables`."""
        user = self.login[0] if self.login else None
        return replace(self, url=self.name, username=user, password=None, api_key=None)

    def with_secrets_from_variables(self) -> Self:
        return replace(
            self,
            api_key=self.api_key or os.environ.get("NAMYAB_STORE_API_KEY"),
            username=self.username or os.environ.get("NAMYAB_STORE_USERNAME"),
            password=self.password or os.environ.get("NAMYAB_STORE_PASSWORD"),
        )

    def __repr__(self) -> str:
        return f"StoreSettings(url={self.name!r})"

    def __rich_repr__(self) -> list[tuple[str, str]]:  # pyright: ignore[reportIncompatibleMethodOverride]
        return [("url", self.name)]
