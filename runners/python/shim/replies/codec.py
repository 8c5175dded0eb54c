"""Writes results as JSON."""

import json

# A key that was a number, a boolean or None ends in one of these ways.
COERCED_KEYS = tuple(f'{end}":' for end in (*"0123456789", "true", "false", "null"))

write = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def refuse_repeated_keys(pairs: list[tuple[str, object]]) -> None:
    if len(dict(pairs)) < len(pairs):
        raise ValueError


def encode(value: object, name: str = "result") -> bytes:
    """Raises an error that gives the place, within `name`, of a value that JSON cannot hold."""
    try:
        text = write(value)
        if any(map(text.__contains__, COERCED_KEYS)):
            json.loads(text, object_pairs_hook=refuse_repeated_keys)
        return text.encode()
    except (TypeError, ValueError, RecursionError):
        pass
    from .convert import convert

    return write(convert(value, name)).encode()
