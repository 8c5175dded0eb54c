"""JSON straight from the C module: `import json` costs as much as starting Python."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# How a key ends that was a number, a boolean or None.
COERCED_KEYS = tuple(f'{end}":' for end in (*"0123456789", "true", "false", "null"))


def scanner(pairs_hook: object = None) -> Any:
    settings = {
        "strict": True,
        "object_hook": None,
        "object_pairs_hook": pairs_hook,
        "parse_float": float,
        "parse_int": int,
        "parse_constant": float,
    }
    context: Any = type("Settings", (), settings)
    return _json.make_scanner(context)


def refuse(*_: object) -> NoReturn:
    raise TypeError


def check_keys(pairs: list[tuple[str, object]]) -> None:
    if len(dict(pairs)) < len(pairs):
        refuse()


scan = scanner()
scan_keys = scanner(check_keys)


def decode(text: str) -> Any:
    return scan(text, 0)[0]


def write(value: object) -> str:
    quote = _json.encode_basestring
    return "".join(
        _json.make_encoder({}, refuse, quote, None, ":", ",", False, False, False)(value, 0)
    )


def encode(value: object, name: str = "result") -> bytes:
    """What JSON cannot hold is an error that gives its place within `name`."""
    try:
        text = write(value)
        if any(map(text.__contains__, COERCED_KEYS)):
            scan_keys(text, 0)
        return text.encode()
    except (TypeError, ValueError, RecursionError):
        pass
    from .plain import plain

    return write(plain(value, name)).encode()
