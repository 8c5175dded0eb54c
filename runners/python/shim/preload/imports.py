"""Imports a tool's libraries in the warm process, where that cannot change what a call does.

Only the imports that open the file are candidates, because no code of the tool runs before them.
They are taken one step at a time, while `effects` watches. At the first step that has an effect,
the process starts again and stops short of that step, which each call then takes for itself.
"""

from __future__ import annotations

import ast
import json
import os
import site
import sys

from .. import audit, channel, internals
from . import scratch
from .clock import ClockWatcher
from .effects import EffectWatcher
from .randomness import RandomnessWatcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, NoReturn

    from ..loading.program import Program


class Preloader:
    def __init__(self, request: dict[str, Any], bundle: bytes) -> None:
        self.request, self.bundle = request, bundle
        self.environment = dict(os.environ)
        self.has_sites = False
        self.steps_taken = 0
        self.scratch_files: scratch.Snapshot = []
        self.effects = EffectWatcher(request, self.restart)
        self.clock = ClockWatcher(self.restart)

    def preload(self, program: Program) -> None:
        """The first step adds the site folders, whose `.pth` and `.start` files may run code."""
        steps = [None, *opening_imports(program)][: self.request.get("safeSteps")]
        if "safeSteps" in self.request:
            scratch.empty(self.request["scratch"])
        randomness = RandomnessWatcher(self.restart)
        for step in steps:
            try:
                with self.effects, self.clock:
                    if step is None:
                        self.add_sites()
                    else:
                        randomness.before_import(step[0])
                        __import__(step[0], fromlist=step[1])
                randomness.after_import()
                self.scratch_files = scratch.snapshot(self.request["scratch"])
            except BaseException:
                # The call will meet the same error, and report it.
                self.restart()
            self.steps_taken += 1
        randomness.close()

    def add_sites(self) -> None:
        self.has_sites = True
        for folder in self.request["sites"]:
            site.addsitedir(folder)

    def is_stale(self) -> bool:
        """Tells whether the imports would now find something other than they did."""
        return self.effects.is_stale() or self.clock.is_stale()

    def complete(self) -> None:
        """Starts a call. The server empties the scratch folder until then."""
        scratch.restore(self.scratch_files)
        if self.steps_taken:
            internals.restart_log_clock()
        if not self.has_sites:
            self.add_sites()

    def restart(self, **more: object) -> NoReturn:
        """Replaces this process, since an import cannot be undone. `more` joins its request."""
        audit.observer = None
        self.effects.restore_output()
        request = json.dumps({**self.request, "safeSteps": self.steps_taken, **more}).encode()
        path = os.path.join(self.request["scratch"], "greeting")
        with open(path, "wb") as file:
            file.write(b"%d\n%b%b\n" % (len(self.bundle), self.bundle, request))
        greeting = os.open(path, os.O_RDONLY)
        os.remove(path)
        for descriptor in (greeting, channel.DESCRIPTOR):
            os.set_inheritable(descriptor, True)
        if sys.platform == "darwin":
            # A framework build finds its virtual environment by this, and removes it as it starts.
            self.environment["__PYVENV_LAUNCHER__"] = sys.executable
        os.execve(sys.orig_argv[0], [*sys.orig_argv[:-1], str(greeting)], self.environment)


def opening_imports(program: Program) -> Iterator[tuple[str, list[str]]]:
    """Yields each library that the file imports before anything else, with the names it takes."""
    captured = program.sources.keys() - {program.path}
    local = {name.removesuffix(".py") for path in captured for name in path.split("/")}
    for node in program.opening:
        if isinstance(node, ast.Import):
            modules: list[tuple[str, list[str]]] = [(alias.name, []) for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules = [(node.module, [alias.name for alias in node.names])]
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        else:
            return
        # Python 3.15's `lazy import` loads nothing until the name is used.
        for module in [] if getattr(node, "is_lazy", False) else modules:
            if module[0].partition(".")[0] in local:
                return
            yield module
