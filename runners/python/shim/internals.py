"""Holds every use of a private interface of Python or of a library, each with its reason.

tests/runners/python/internals_test.ts fails when one of them changes.
"""

from __future__ import annotations

import linecache
import os
import sys
import time
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# This pairs each lock with the memory that it lives in.
held: list[tuple[Any, Any]] = []


def register_source(filename: str, source: str) -> None:
    """Lets `inspect` and `traceback` show a source that is in no file.

    The public `linecache.lazycache` ignores a name such as `<tool>`, and prefers a file on disk.
    """
    lines = [f"{line}\n" for line in source.replace("\r\n", "\n").split("\n")]
    linecache.cache[filename] = (len(source), None, lines, filename)


def restart_log_clock() -> None:
    """Makes `relativeCreated` count from this call. `logging` noted the time at its import."""
    if logging := sys.modules.get("logging"):
        now = time.time_ns() if sys.version_info >= (3, 13) else time.time()
        vars(logging)["_startTime"] = now


class ImportPatcher:
    """Changes a module just after it loads, so a tool that never imports it pays nothing."""

    def __init__(self, changes: dict[str, Callable[[Any], None]]) -> None:
        self.changes = changes

    def find_spec(self, name: str, path: Any = None, *_: object) -> Any:
        spec: Any = PathFinder.find_spec(name, path) if name in self.changes else None
        if spec:
            execute = spec.loader.exec_module

            def execute_and_change(module: Any) -> None:
                execute(module)
                self.changes[name](module)

            spec.loader.exec_module = execute_and_change
        return spec


def patch_pools(confined: bool) -> None:
    """Makes process pools work for code that is in no file, and without /dev/shm or /proc."""
    changes: dict[str, Callable[[Any], None]] = {}
    if hasattr(os, "fork"):
        changes["multiprocessing.context"] = prefer_fork
    if confined and sys.platform == "linux":
        changes["multiprocessing.synchronize"] = use_unnamed_locks
        # Shared values go in /dev/shm if it exists, and no setting names another folder.
        changes["multiprocessing.heap"] = lambda heap: heap.Arena._dir_candidates.clear()
        # scikit-learn uses this package. It reads /proc if that exists, though it has another way.
        changes["threadpoolctl"] = lambda module: vars(module).update(_HAS_PROCFS=False)
    sys.meta_path.insert(0, ImportPatcher(changes))


def prefer_fork(context: Any) -> None:
    """Changes the default, as a spawned process could not import the tool's functions.

    After the public `set_start_method`, the tool's own call of that function would fail.
    """
    context._default_context._default_context = context._concrete_contexts["fork"]


def use_unnamed_locks(synchronize: Any) -> None:
    """Python's locks are named semaphores in /dev/shm, and it has no public way to make others.

    Only this module is changed, because joblib tries a named lock and works serially without one.
    """
    synchronize._multiprocessing = type(sys)("_multiprocessing")
    synchronize._multiprocessing.SemLock = new_lock
    vars(new_lock)["SEM_VALUE_MAX"] = synchronize.SEM_VALUE_MAX


def new_lock(kind: int, value: int, most: int, name: str, only_for_forks: bool) -> Any:
    import ctypes
    import mmap

    named = sys.modules["_multiprocessing"].SemLock
    if not only_for_forks:
        return named(kind, value, most, name, False)
    # A lock takes no weak reference. An unused one has two references: its pair and the argument.
    held[:] = [pair for pair in held if sys.getrefcount(pair[0]) > 2]
    page = mmap.mmap(-1, mmap.PAGESIZE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(page))
    if ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value):
        raise ValueError(f"A semaphore cannot start at {value}.")
    held.append((named._rebuild(address, kind, most, None), page))
    return held[-1][0]
