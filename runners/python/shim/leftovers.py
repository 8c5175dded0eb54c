"""Files that a tool left open still hold what it last wrote."""

from __future__ import annotations

import io

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LAYERS: dict[type, int] = {
    io.TextIOWrapper: 0,
    io.BufferedWriter: 2,
    io.BufferedRandom: 2,
    io.FileIO: 3,
}


def close_files(files: list[Any]) -> None:
    """Outer layers first, with such as gzip's between text and buffer."""
    for file in sorted(files, key=lambda file: LAYERS.get(type(file), 1)):
        try:
            if file.writable():
                file.flush() if file.fileno() <= 2 else file.close()
        except Exception:
            # It is closed already, or is not a real file.
            pass
