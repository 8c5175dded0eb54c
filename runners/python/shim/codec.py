"""Reads arguments and writes results as JSON."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# How a key ends that was a number, a boolean or None.
COERCED_KEYS = tuple(f'{end}":' for end in (*"0123456789", "true", "false", "null"))


def refuse(*_: object) -> NoReturn:
    raise TypeError


def check_keys(pairs: list[tuple[str, object]]) -> None:
    if len(dict(pairs)) < len(pairs):
        refuse()


def decode(text: str) -> Any:
    return json.loads(text)


write = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=refuse
).encode


def encode(value: object, name: str = "result") -> bytes:
    """What JSON cannot hold is an error that gives its place within `name`."""
    try:
        text = write(value)
        if any(map(text.__contains__, COERCED_KEYS)):
            json.loads(text, object_pairs_hook=check_keys)
        return text.encode()
    except (TypeError, ValueError, RecursionError):
        pass
    from .plain import plain

    return write(plain(value, name)).encode()
