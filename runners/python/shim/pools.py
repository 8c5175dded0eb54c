"""Makes process and thread pools work for code that is in no file, with no /dev/shm or /proc."""

from __future__ import annotations

import os
import sys
from _frozen_importlib_external import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Each lock, with the memory that it lives in.
held: list[tuple[Any, Any]] = []


class Adapter:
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


def install(confined: bool) -> None:
    changes: dict[str, Callable[[Any], None]] = {}
    if hasattr(os, "fork"):
        changes["multiprocessing.context"] = prefer_fork
    if confined and sys.platform == "linux":
        changes["multiprocessing.synchronize"] = use_unnamed_locks
        changes["multiprocessing.heap"] = lambda heap: heap.Arena._dir_candidates.clear()
        # scikit-learn's. It takes /proc to be readable if it exists, and has another way.
        changes["threadpoolctl"] = lambda module: vars(module).update(_HAS_PROCFS=False)
    sys.meta_path.insert(0, Adapter(changes))


def prefer_fork(context: Any) -> None:
    """A process that starts afresh could not import the tool's functions."""
    context._default_context._default_context = context._concrete_contexts["fork"]


def use_unnamed_locks(synchronize: Any) -> None:
    """In this module alone: joblib tries a named lock, and rightly works serially without one."""
    synchronize._multiprocessing = type(sys)("_multiprocessing")
    synchronize._multiprocessing.SemLock = new_lock
    vars(new_lock)["SEM_VALUE_MAX"] = synchronize.SEM_VALUE_MAX


def new_lock(kind: int, value: int, most: int, name: str, only_for_forks: bool) -> Any:
    import ctypes
    import mmap

    named = sys.modules["_multiprocessing"].SemLock
    if not only_for_forks:
        return named(kind, value, most, name, False)
    # A lock takes no weak reference. An unused one is held by its pair and by this question.
    held[:] = [pair for pair in held if sys.getrefcount(pair[0]) > 2]
    page = mmap.mmap(-1, mmap.PAGESIZE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(page))
    if ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value):
        raise ValueError(f"A semaphore cannot start at {value}.")
    held.append((named._rebuild(address, kind, most, None), page))
    return held[-1][0]
