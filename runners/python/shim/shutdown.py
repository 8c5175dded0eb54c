"""Ends a call as Python ends a program, so that nothing which the tool wrote is lost.

Python itself waits for threads and runs `atexit` handlers. Its last step, which takes every module
apart, costs many times as much as a call. `finalize` does the part of it that has effects.
"""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
import threading
import time
from types import FunctionType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

# Threads that use less processor time than this in a second are only waiting.
IDLE_SECONDS = 0.005
# Classes, functions and modules lead to every object that there is.
SHARED = (type, FunctionType, ModuleType)

# Objects stay here once they are finalized, since freeing them would do it a second time.
finalized: list[Any] = []


def exit_interpreter(has_effects: Callable[[], bool]) -> NoReturn:
    """Cancels timers, as every language's runner does, and lets Python wait for other threads."""
    threads = threading.enumerate()
    for thread in threads:
        if isinstance(thread, threading.Timer):
            thread.cancel()
    if len(threads) > 1 and sys.platform != "win32":
        watch_idle_threads(has_effects())
    sys.exit()


def watch_idle_threads(has_effects: bool) -> None:
    """An idle thread may only be asleep, so it is ended only if it could change nothing."""
    import signal

    used = time.process_time()

    def check(*_: object) -> None:
        nonlocal used
        before, used = used, time.process_time()
        multiprocessing = sys.modules.get("multiprocessing")
        children = multiprocessing.active_children() if multiprocessing else []
        if used - before >= IDLE_SECONDS or not all(child.daemon for child in children):
            signal.alarm(1)
        elif has_effects:
            os.write(2, b"Waiting for an idle thread. To have it ended, give it daemon=True.\n")
        else:
            raise TimeoutError("A thread was idle for a second after the call, and was ended.")

    signal.signal(signal.SIGALRM, check)
    signal.alarm(1)
    # This is the first handler to run once the wait for threads is over.
    atexit.register(signal.alarm, 0)


def find_finalizers() -> list[Any]:
    """Returns the objects, made since the last `gc.freeze`, whose `__del__` is still to run."""
    objects = gc.get_objects()
    kinds = {kind for kind in set(map(type, objects)) if hasattr(kind, "__del__")}
    found = [item for item in objects if type(item) in kinds] if kinds else []
    return [item for item in found if not gc.is_finalized(item)]


def finalize(modules: list[ModuleType], preloaded: list[Any]) -> None:
    """Runs every pending `__del__`, and then frees the tool's `modules`."""
    # The collector takes no care of order. It could close a database before the shelf that uses it.
    run_finalizers(order_holders_first([*preloaded, *find_finalizers()], modules))
    free_modules(modules)
    if "ctypes" in sys.modules and sys.platform != "win32":
        sys.modules["ctypes"].pythonapi.fflush(None)


def run_finalizers(items: list[Any]) -> None:
    for item in items:
        try:
            item.__del__()
        except Exception as error:
            print(f"Exception ignored in {type(item).__name__}.__del__: {error!r}", file=sys.stderr)
    # Finalizers that are written in C can run twice, and some finish only as the object is freed.
    finalized.extend(item for item in items if isinstance(type(item).__del__, FunctionType))
    for item in finalized:
        getattr(item, "__dict__", {}).clear()


def free_modules(modules: list[ModuleType]) -> None:
    for module in modules:
        vars(module).clear()
    gc.collect()


def order_holders_first(items: list[Any], modules: list[ModuleType]) -> list[Any]:
    """Sorts each object before those that it holds.

    Otherwise the tool's globals come in the order of their definition, and files come last, since
    any other finalizer may write to them.
    """
    if len(items) < 2:
        return items
    wanted = {id(item) for item in items}
    seen: set[int] = set()
    order: list[Any] = []
    values = (value for module in modules for value in vars(module).values())
    rank = {id(value): index for index, value in enumerate(values)}
    roots = sorted(items, key=lambda item: (isinstance(item, io.IOBase), rank.get(id(item), -1)))
    stack = [(item, False) for item in roots]
    while stack:
        item, is_done = stack.pop()
        if is_done:
            order.append(item)
        elif (key := id(item)) not in seen:
            seen.add(key)
            stack += [(item, True)] if key in wanted else []
            held = filter(gc.is_tracked, gc.get_referents(item))
            stack += [(one, False) for one in held if not issubclass(type(one), SHARED)]
    return order[::-1]


def flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except Exception:
            # The tool has closed or replaced the stream.
            pass
