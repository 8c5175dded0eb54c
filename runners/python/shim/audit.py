"""Follows Python's audit events, which tell what code is about to do."""

from __future__ import annotations

from collections import deque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# An OSError does not say whether reading or writing was refused, but these events do.
ATTEMPTS = frozenset(
    "open os.chmod os.chown os.exec os.link os.listdir os.mkdir os.posix_spawn os.remove os.rename "
    "os.rmdir os.symlink os.truncate os.utime socket.bind socket.connect socket.getaddrinfo "
    "socket.gethostbyname sqlite3.connect subprocess.Popen".split()
)
attempts: deque[tuple[str, Any]] = deque(maxlen=32)
# `glob` and `os.walk` take a refused folder for an empty one, so their folders are checked later.
listed: list[Any] = []

# Preloading sets this for a while. An audit hook of its own could never be removed.
observer: Callable[[str, tuple[Any, ...]], None] | None = None


def on_event(event: str, args: tuple[Any, ...]) -> None:
    if observer:
        observer(event, args)
    elif event in ATTEMPTS:
        # A reference to the socket would keep it open, so only its address is kept.
        attempts.append((event, args[1] if event in ("socket.bind", "socket.connect") else args))
    elif event == "os.scandir" and len(listed) < 32:
        listed.append(args[0])
