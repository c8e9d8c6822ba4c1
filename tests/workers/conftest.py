from support.broker import broker
from support.site import site

__all__ = ["broker", "site"]
