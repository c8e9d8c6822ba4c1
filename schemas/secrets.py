"""Addresses as they may be shown, logged and stored."""

import re

_USER = re.compile(r"(?<=://)[^/\s]*@")
_PARAMETER = re.compile(
    r"([?&][\w.-]{0,40}?(?:token|key|secret|pass|auth|sig)[\w.-]{0,40}=)[^&\s#'\"]+", re.IGNORECASE
)


def without_secrets(text: str) -> str:
    """The text, with the credentials and token-like parameters of any address in it masked."""
    return _PARAMETER.sub(r"\1***", _USER.sub("***@", text))
