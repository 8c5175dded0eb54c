"""Imports a tool's libraries in the parent, so that no call pays for them."""

from __future__ import annotations

import _ast
import os
import sys
from _frozen_importlib_external import PathFinder

from .syntax import imported, parse, statements

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .program import Program

tried: set[str] = set()


def preload(program: Program, sites: list[str], local: set[str]) -> None:
    before, after = wanted(program)
    names = [name for name in before + after if name.partition(".")[0] not in {"", *local}]
    installed = {name for name in names if not is_standard(name.partition(".")[0])}
    # .pth files can cost more than all the rest of the start, and serve only installed packages.
    if installed or any(name.startswith("importlib") for name in names):
        import site

        for folder in sites:
            site.addsitedir(folder)
        # These libraries start a thread for each core, and threads count as processes.
        for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
            os.environ.setdefault(variable, str(min(os.cpu_count() or 1, 4)))
    else:
        sys.path += sites
    load(name for name in names if name in before or name not in installed)
    if "matplotlib" in sys.modules:
        # The list of fonts is cached in the scratch folder, which no call inherits.
        load(["matplotlib.font_manager", "matplotlib.backends.backend_agg"])


def wanted(program: Program) -> tuple[list[str], list[str]]:
    """The imports before and after the tool first sets a variable that a library may read."""
    before: list[str] = []
    after: list[str] = []
    names = before
    for path, source in reversed(program.sources.items()):
        if path in program.codes and "import" in source:
            tree = parse(source, path)
            for node in statements(tree, nested=True, guarded=program.style == "script"):
                names += imported(node)
                if sets_variable(node):
                    names = after
    return before, after


def sets_variable(node: Any) -> bool:
    holder: object
    key: object
    if isinstance(node, _ast.Assign) and isinstance(node.targets[0], _ast.Subscript):
        holder, key = node.targets[0].value, node.targets[0].slice
    elif isinstance(node, _ast.Expr) and isinstance(node.value, _ast.Call):
        holder, key = getattr(node.value.func, "value", None), next(iter(node.value.args), None)
    else:
        return False
    # Tools set matplotlib's variables to make it headless, which it already is here.
    for_matplotlib = str(getattr(key, "value", "")).startswith("MPL")
    return getattr(holder, "attr", getattr(holder, "id", "")) == "environ" and not for_matplotlib


def is_standard(name: str) -> bool:
    known = name in sys.modules or name in sys.builtin_module_names or name == "toolkiln"
    return known or PathFinder.find_spec(name) is not None


def load(names: Iterable[str]) -> None:
    for name in names:
        parent = sys.modules.get(name.rpartition(".")[0])
        is_member = parent and name.rpartition(".")[2] in vars(parent)
        if is_member or name in tried or name.endswith("__main__"):
            continue
        tried.add(name)
        try:
            __import__(name)
        except (Exception, SystemExit):
            # The tool meets the same error, if it gets to that import.
            pass
