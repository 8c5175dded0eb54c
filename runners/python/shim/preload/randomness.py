"""Keeps preloading from changing the random numbers of a call.

Forks inherit whatever an import drew, where each new Python would draw its own. The global
generators of `random` and NumPy can be seeded again, unless a library has seeded or used them. Any
other generator or random value rules the import out.
"""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import NoReturn

STANDARD = {*sys.stdlib_module_names, "toolkiln"}


class RandomnessWatcher:
    """Calls `stop` if an import has drawn something that its forks would share."""

    def __init__(self, stop: Callable[[], NoReturn]) -> None:
        self.stop = stop
        self.state: object = None
        # No audit event tells of this function, from which `secrets` and `uuid` draw too.
        self.urandom, os.urandom = os.urandom, self.draw
        self.is_open = True

    def close(self) -> None:
        """Modules that imported `urandom` by name keep `draw`, which then only passes calls on."""
        os.urandom, self.is_open = self.urandom, False

    def draw(self, size: int) -> bytes:
        if self.is_open:
            import inspect

            module = find_importing_module(inspect.currentframe())
            if not is_standard(module) and not module.startswith("numpy.random"):
                self.stop()
        return self.urandom(size)

    def before_import(self, module: str) -> None:
        if self.state is None and not is_standard(module):
            import random

            self.state = random.getstate()

    def after_import(self) -> None:
        if self.state is None:
            return
        import random

        kinds = {random.Random, *random.Random.__subclasses__()} - {random.SystemRandom}
        generators = [random, *(item for item in gc.get_objects() if type(item) in kinds)]
        if any(item.getstate() != self.state for item in generators) or is_numpy_used():
            self.stop()


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in STANDARD


def find_importing_module(frame: FrameType | None) -> str:
    """Returns the name of the innermost module whose top level is running."""
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return str(frame and frame.f_globals.get("__name__"))


def is_numpy_used() -> bool:
    """Tells whether NumPy's global generator has left the state that its first seed gave it."""
    if not (module := sys.modules.get("numpy.random")):
        return False
    generator = module.get_bit_generator()
    expected = type(generator)(generator.seed_seq)
    return repr(expected.state) != repr(generator.state)


def reseed() -> None:
    """Runs in each fork. The `random` module does this for itself."""
    for name in ("numpy.random", "torch"):
        if name in sys.modules:
            sys.modules[name].seed()
