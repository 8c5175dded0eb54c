"""Tells whether an import does anything that a call could notice.

A new Python repeats every import, and a fork does not. So an import may not print, change anything
outside the process, read what can change between calls, or leave a thread or an open file. Audit
events come before the act, so an import is stopped before it has such an effect. An event that is
not known to be harmless stops it too, which costs time and never changes an answer.
"""

from __future__ import annotations

import os
import threading

from .. import audit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

# Events with these prefixes stay within the process, or are followed by one for each file. A
# thread or a socket that outlasts the import is found afterwards.
HARMLESS = tuple(
    "import exec compile marshal. pickle. builtins.id object. code. function. array. cpython. gc. "
    "sys. ctypes. _thread. os.putenv os.unsetenv os.walk glob. pathlib. tempfile. fcntl.fcntl "
    "socket.__new__ socket.bind socket.gethostname".split()
)
READS = ("open", "os.listdir", "os.scandir")
CHANGES = ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.chmod", "os.utime")
STARTS = ("subprocess.Popen", "os.posix_spawn", "_posixsubprocess.fork_exec")
# These programs only describe the system. matplotlib, ctypes and platform run them.
QUERIES = ("fc-list", "ldconfig", "uname")
SYSTEM_FILES = ("/usr/share", "/etc", "/proc", "/sys", "/System", "/Library", os.devnull)


class EffectWatcher:
    """Surrounds one import, and calls `stop` if that has an effect."""

    def __init__(self, request: dict[str, Any], stop: Callable[[], NoReturn]) -> None:
        self.stop = stop
        self.scratch = as_prefixes([request["scratch"], os.devnull])
        self.unchanging = self.scratch + as_prefixes([*request["installed"], *SYSTEM_FILES])
        granted = request.get("granted", {"read": [os.sep], "write": []})
        self.readable = as_prefixes(granted["read"] + granted["write"])
        self.outputs: dict[int, int] = {}
        self.stat = os.stat
        # Modules ask these sets which arguments `os.stat` takes.
        for functions in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            functions.add(self.watch_stat)

    def __enter__(self) -> None:
        self.outputs = {stream: os.dup(stream) for stream in (1, 2)}
        self.printed, writer = os.pipe()
        os.set_blocking(writer, False)
        for stream in self.outputs:
            os.dup2(writer, stream)
        os.close(writer)
        self.descriptors = list_descriptors()
        audit.observer, os.stat = self.on_event, self.watch_stat

    def __exit__(self, *_: object) -> None:
        audit.observer, os.stat = None, self.stat
        if list_descriptors() != self.descriptors or has_threads():
            self.stop()
        self.restore_output()
        with open(self.printed, "rb") as printed:
            if printed.read(1):
                self.stop()

    def restore_output(self) -> None:
        while self.outputs:
            stream, saved = self.outputs.popitem()
            os.dup2(saved, stream)
            os.close(saved)

    def watch_stat(self, path: Any, **options: Any) -> os.stat_result:
        """A settings file that is missing now may appear later, and `os.stat` has no event."""
        # matplotlib always looks for this file, and takes a second to import with no font cache.
        if audit.observer and os.path.basename(str(path)) != "matplotlibrc":
            self.on_event("open", (path, "r", os.O_RDONLY))
        return self.stat(path, **options)

    def on_event(self, event: str, args: tuple[Any, ...]) -> None:
        if not (event.startswith(HARMLESS) or self.is_harmless(event, args)):
            self.stop()

    def is_harmless(self, event: str, args: tuple[Any, ...]) -> bool:
        if event in STARTS:
            return os.path.basename(os.fsdecode(args[1][0])) in QUERIES
        if event in CHANGES or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)):
            paths = args[: 2 if event == "os.rename" else 1]
            return all(isinstance(path, int) or is_under(path, self.scratch) for path in paths)
        if event not in READS:
            return False
        path = "." if args[0] is None else args[0]
        if isinstance(path, int) or is_under(path, self.unchanging):
            return True
        # `realpath` may call `os.stat`, which would lead back here.
        observer, audit.observer = audit.observer, None
        real_path = os.path.realpath(path)
        audit.observer = observer
        return not is_under(real_path, self.readable)


def as_prefixes(folders: list[str]) -> tuple[str, ...]:
    return tuple(os.path.join(folder, "") for folder in folders)


def is_under(path: Any, prefixes: tuple[str, ...]) -> bool:
    return os.path.join(os.path.abspath(os.fsdecode(path)), "").startswith(prefixes)


def list_descriptors() -> list[int]:
    """A new descriptor takes the lowest free number, so only the first few need a look."""
    found = []
    for descriptor in range(64):
        try:
            os.get_inheritable(descriptor)
            found.append(descriptor)
        except OSError:
            pass
    return found


def has_threads() -> bool:
    if threading.active_count() > 1:
        return True
    if count_native_threads() == 1:
        return False
    # A library that is safe to fork, such as OpenBLAS, ends its threads just before a fork.
    if not (pid := os.fork()):
        os._exit(0)
    os.waitpid(pid, 0)
    return count_native_threads() > 1


def count_native_threads() -> int:
    """Linux gives this folder a link for each thread. The sandbox lets `stat` through."""
    return os.stat("/proc/self/task").st_nlink - 2 if os.path.isdir("/proc/self/task") else 1
