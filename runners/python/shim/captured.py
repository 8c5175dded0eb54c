"""Imports from the files that were captured with the tool, never from the disk."""

from __future__ import annotations

import sys
from _frozen_importlib import ModuleSpec

from .layout import files_of, roots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from .program import Program

# The package that stands for the project, so that the tool itself can import relatively.
PROJECT = "__project__"
# Stands for a dot in the name of a folder.
DOT = "\u2024"


def package_of(path: str) -> str:
    return ".".join([PROJECT, *path.replace(".", DOT).split("/")[:-1]])


class Finder:
    def __init__(self, program: Program, prefixes: list[str]) -> None:
        self.program = program
        self.files = [path for path in program.files if path != program.path]
        self.prefixes = prefixes

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        head, *rest = name.split(".")
        if head == PROJECT:
            return self.spec(name, "/".join(rest).replace(DOT, "."))
        if rest and getattr(sys.modules.get(head), "__loader__", None) is not self:
            return None
        for prefix in self.prefixes:
            if self.spec(head, prefix + head):
                return self.spec(name, prefix + name.replace(".", "/"))
        return None

    def spec(self, name: str, stem: str) -> ModuleSpec | None:
        path = next((path for path in files_of(stem) if path in self.files), None)
        if not path and stem and not any(p.startswith(f"{stem}/") for p in self.program.sources):
            return None
        is_package = path != f"{stem}.py"
        return ModuleSpec(name, self, origin=path, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__ and module.__spec__.origin:
            self.program.execute(module.__spec__.origin, module)


def names_beside(program: Program) -> set[str]:
    """As for any script, these come before installed modules."""
    folder = roots(program.path)[0]
    beside = (path[len(folder) :] for path in program.files if path.startswith(folder))
    names = {path.removesuffix(".py").removesuffix("/__init__") for path in beside}
    own = program.path[len(folder) :].removesuffix(".py")
    return {name for name in names if "/" not in name and name != own}


class NearFinder(Finder):
    def __init__(self, program: Program) -> None:
        super().__init__(program, roots(program.path)[:1])
        self.names = names_beside(program)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return super().find_spec(name) if name.partition(".")[0] in self.names else None


def install(program: Program) -> None:
    near = NearFinder(program)
    for name in near.names.intersection(sys.modules).difference(sys.builtin_module_names):
        del sys.modules[name]
    sys.meta_path.insert(0, near)
    sys.meta_path.append(Finder(program, roots(program.path)))
