"""Writes out the files that a kept-alive tool leaves open, since its process never exits."""

from __future__ import annotations

import builtins
import io
from functools import update_wrapper
from weakref import WeakSet

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class OpenFiles:
    """Takes the place of `open`. A function would become a method in a class that stores it."""

    def __init__(self) -> None:
        update_wrapper(self, open)
        self.open = open
        self.files: WeakSet[Any] = WeakSet()
        for module in (builtins, io):
            vars(module)["open"] = self

    def __call__(self, *args: Any, **options: Any) -> Any:
        file = self.open(*args, **options)
        # A pipe is left out, because flushing one can block.
        if file.writable() and file.seekable():
            self.files.add(file)
        return file

    def flush(self) -> None:
        for file in list(self.files):
            try:
                file.flush()
            except ValueError:
                # The file is closed, or has given up its buffer.
                self.files.discard(file)
