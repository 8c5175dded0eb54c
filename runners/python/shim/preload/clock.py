"""Keeps preloading from giving calls an old time, or the ID of another process.

A library may keep what it reads as it is imported, so a read of either rules the import out. No
audit event tells of one, and `datetime.now` cannot be wrapped, so a profile function watches.
"""

from __future__ import annotations

import os
import sys
import time

from .randomness import find_importing_module, is_standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any, NoReturn

DATE_READERS = frozenset("time time_ns now utcnow today".split())
# The standard library calls these only to time a wait, to format a given time or to notice a fork.
OTHER_READERS = frozenset(
    "monotonic monotonic_ns perf_counter perf_counter_ns clock_gettime clock_gettime_ns localtime "
    "gmtime ctime asctime strftime getpid getppid times".split()
)
READERS = DATE_READERS | OTHER_READERS
OWNERS = (time, sys.modules[os.name])
# This module, which pandas and matplotlib import, keeps only the year.
YEAR_READER = "dateutil.parser._parser"
# This module, which SciPy imports, only dates a comment in the C that it can generate.
HARMLESS_READER = "numpy.f2py.rules"


class ClockWatcher:
    """Surrounds one import, and calls `stop` if that reads a clock or the process's ID."""

    def __init__(self, stop: Callable[[], NoReturn]) -> None:
        self.stop = stop
        self.year: int | None = None

    def __enter__(self) -> None:
        sys.setprofile(self.on_event)

    def __exit__(self, *_: object) -> None:
        sys.setprofile(None)

    def is_stale(self) -> bool:
        return self.year is not None and self.year != time.localtime().tm_year

    def on_event(self, frame: FrameType, event: str, function: Any) -> None:
        if event != "c_call" or function.__name__ not in READERS:
            return
        # Methods such as `date.strftime` share a name with a reader, and belong to an instance.
        owner = function.__self__
        if not isinstance(owner, type) and not any(owner is module for module in OWNERS):
            return
        caller = str(frame.f_globals.get("__name__"))
        if caller == HARMLESS_READER:
            return
        if caller == YEAR_READER:
            self.year = time.localtime().tm_year
        elif not is_standard(find_importing_module(frame)) and (
            function.__name__ in DATE_READERS or not is_standard(caller)
        ):
            self.stop()
