"""Imports modules from the files that were captured with the tool, never from the disk."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec

from ...source.layout import module_files, search_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType


# This package stands for the project, so that the tool itself can import relatively.
PROJECT = "__project__"
# This character stands for a dot in a folder's name, where a real dot would part two packages.
DOT = "\u2024"


def package_of(path: str) -> str:
    return ".".join([PROJECT, *path.replace(".", DOT).split("/")[:-1]])


class CapturedImporter:
    """Imports modules from under `prefixes`. With `names`, it imports only those top-level ones."""

    def __init__(
        self,
        files: set[str],
        execute: Callable[[str, ModuleType], None],
        prefixes: list[str],
        names: set[str] | None = None,
    ) -> None:
        self.files, self.execute, self.prefixes, self.names = files, execute, prefixes, names

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        head, *rest = name.split(".")
        if self.names is not None and head not in self.names:
            return None
        if head == PROJECT:
            return self.spec_at(name, "/".join(rest).replace(DOT, "."))
        if rest and getattr(sys.modules.get(head), "__loader__", None) is not self:
            return None
        for prefix in self.prefixes:
            if self.spec_at(head, prefix + head):
                return self.spec_at(name, prefix + name.replace(".", "/"))
        return None

    def spec_at(self, name: str, stem: str) -> ModuleSpec | None:
        path = next((path for path in module_files(stem) if path in self.files), None)
        if not path and stem and not any(p.startswith(f"{stem}/") for p in self.files):
            return None
        is_package = path != f"{stem}.py"
        return ModuleSpec(name, self, origin=path, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__ and module.__spec__.origin:
            # A module of the tool must never be preloaded, and this event prevents that.
            sys.audit("toolkiln.import_captured")
            self.execute(module.__spec__.origin, module)


def install(tool_path: str, files: set[str], execute: Callable[[str, ModuleType], None]) -> None:
    """As for any script, modules beside the tool come before installed ones. Others come after."""
    folders = search_folders(tool_path)
    beside = (path.removeprefix(folders[0]) for path in files if path.startswith(folders[0]))
    names = {path.removesuffix(".py").removesuffix("/__init__") for path in beside}
    for name in names.intersection(sys.modules).difference(sys.builtin_module_names):
        del sys.modules[name]
    sys.meta_path.insert(0, CapturedImporter(files, execute, folders[:1], names))
    # The tool is no module to import, but its folder is a package even if it holds nothing else.
    sys.meta_path.append(CapturedImporter({*files, folders[0]}, execute, folders))
