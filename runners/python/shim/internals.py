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


def fork_by_default() -> None:
    if hasattr(os, "fork"):
        sys.meta_path.insert(0, ImportPatcher({"multiprocessing.context": prefer_fork}))


def prefer_fork(context: Any) -> None:
    """Changes the default, as a spawned process could not import the tool's functions.

    After the public `set_start_method`, the tool's own call of that function would fail.
    """
    context._default_context._default_context = context._concrete_contexts["fork"]
