"""Tells whether an import does anything that a call could notice.

A new Python repeats every import, and a fork does not. So an import may not print, change anything
outside the process, read what can change between calls, or leave a thread or an open file. Audit
events come before the act, so an import is stopped before it has such an effect. An event that is
not known to be harmless stops it too, which costs time and never changes an answer.
"""

from __future__ import annotations

import os
import stat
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
# These functions of `os` have no audit event.
LOOKUPS = ("stat", "lstat", "access")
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
        # This holds what was at each path that an import looked up.
        self.kinds: dict[str, int | None] = {}
        self.lookups = {name: getattr(os, name) for name in LOOKUPS}
        self.watched_lookups = {name: self.watch(one) for name, one in self.lookups.items()}

    def __enter__(self) -> None:
        self.outputs = {stream: os.dup(stream) for stream in (1, 2)}
        self.printed, writer = os.pipe()
        os.set_blocking(writer, False)
        for stream in self.outputs:
            os.dup2(writer, stream)
        os.close(writer)
        self.descriptors = list_descriptors()
        audit.observer = self.on_event
        vars(os).update(self.watched_lookups)

    def __exit__(self, *_: object) -> None:
        audit.observer = None
        vars(os).update(self.lookups)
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

    def is_stale(self) -> bool:
        """A settings file that an import did not find may have appeared since."""
        return any(kind_at(path) != kind for path, kind in self.kinds.items())

    def watch(self, lookup: Callable[..., Any]) -> Callable[..., Any]:
        def watched(path: Any, *args: Any, **options: Any) -> Any:
            if audit.observer and not isinstance(path, int) and not is_under(path, self.unchanging):
                absolute = os.path.abspath(os.fsdecode(path))
                if self.kinds.setdefault(absolute, kind_at(absolute)) == stat.S_IFREG:
                    self.on_event("open", (path, "r", os.O_RDONLY))
            return lookup(path, *args, **options)

        # Modules ask these sets which arguments a function takes.
        for functions in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if lookup in functions:
                functions.add(watched)
        return watched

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


def kind_at(path: str, unwatched_stat: Callable[[str], os.stat_result] = os.stat) -> int | None:
    try:
        return stat.S_IFMT(unwatched_stat(path).st_mode)
    except (OSError, ValueError):
        return None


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
