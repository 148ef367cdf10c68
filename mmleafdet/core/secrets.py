"""Keeping a stream's password out of every output."""

import re
from collections.abc import Sequence

_USER = re.compile(r"(?<=:/)(/?).*@", re.DOTALL)  # to the last @, since people do not escape their passwords
_IN_PATH = re.compile(r"(pass(?:word|wd)?|pwd|token|key|secret)=[^&]*", re.IGNORECASE)  # as some cameras have it


def is_url(text: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+://", text))


def public_url(url: str) -> str:
    """The URL without its user, password and query."""
    head = url.partition("?")[0]
    # An @ in the query may end a password that holds a ?, or be part of the query. Neither side is safe to show.
    if "@" in url[len(head) :]:
        return f"{url.partition(':')[0]}://***"
    return _IN_PATH.sub(r"\1=***", _USER.sub(r"\1", head))


def without_secrets(message: str, arguments: Sequence[str]) -> str:
    """A message about a command line, with each URL among its arguments made public."""
    for argument in arguments:
        if is_url(url := argument.partition("=")[2] if argument.startswith("--") else argument):
            for written in (url, url.replace("://", ":/")):  # the second is what Path makes of it
                message = message.replace(written, public_url(url))
    return message
