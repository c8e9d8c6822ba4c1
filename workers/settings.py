"""The [watch] table. All times are in seconds."""

from ipaddress import ip_network
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from cssselect import HTMLTranslator, SelectorError
from msgspec import Meta

from ..schemas.secrets import without_secrets
from ..schemas.settings import Section
from ..sources.http import USER_AGENT

Seconds = Annotated[float, Meta(gt=0, le=30 * 86_400)]
Count = Annotated[int, Meta(ge=1)]


class FeedSettings(Section, frozen=True):
    url: str
    interval: Seconds | None = None
    pages: bool | None = None
    selector: str | None = None

    def __post_init__(self) -> None:
        _check_address(self.url)
        if self.selector is not None:
            try:
                HTMLTranslator().css_to_xpath(self.selector)
            except SelectorError as error:
                raise ValueError(f"{self.selector!r} is not a CSS selector: {error}") from None


class WatchSettings(Section, frozen=True):
    feeds: tuple[str | FeedSettings, ...] = ()
    opml: tuple[Path, ...] = ()
    interval: Seconds = 300.0
    min_interval: Seconds = 30.0
    max_backoff: Seconds = 3600.0
    force_every: Seconds = 1800.0
    deadline: Seconds = 30.0
    per_host: Count = 2
    user_agent: str = USER_AGENT
    pages: bool = True
    page_retries: tuple[Seconds, ...] = (60.0, 300.0, 1800.0, 7200.0, 21_600.0, 86_400.0)
    page_rechecks: tuple[Seconds, ...] = ()
    allow_networks: tuple[str, ...] = ()
    batch_size: Count = 200
    batch_wait: Annotated[float, Meta(ge=0, le=3600)] = 0.5
    listen: str | None = None

    def __post_init__(self) -> None:
        for feed in self.feeds:
            if isinstance(feed, str):
                _check_address(feed)
        for network in self.allow_networks:
            ip_network(network, strict=False)
        if not (self.user_agent.isascii() and self.user_agent.isprintable()):
            raise ValueError("user_agent must be one line of ASCII")
        if self.listen is not None:
            listen_address(self.listen)


def listen_address(listen: str) -> tuple[str, int]:
    host, _, port = listen.rpartition(":")
    if not port.isdecimal() or int(port) > 0xFFFF:
        raise ValueError(f"listen is {listen!r}; expected HOST:PORT, such as '127.0.0.1:9464'")
    return host or "127.0.0.1", int(port)


def _check_address(url: str) -> None:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"the feed {without_secrets(url)!r} is not an http or https address")
