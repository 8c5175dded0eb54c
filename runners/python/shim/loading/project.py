"""Imports the project's own packages from the disk, as they are at the time of the call."""

from __future__ import annotations

import ast
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from importlib.machinery import ModuleSpec

VENVS = (".venv", "venv")


class ProjectImporter:
    """Is asked last, and answers only for a module that the tool's own source cannot do without.

    Libraries try many optional imports. If the project were always on the path, any file with such
    a name would run.
    """

    # The tool's approval is bound to its code, which a file of the project is not part of.
    sealed = False

    def __init__(self, root: str, sources: Iterable[str]) -> None:
        self.root, self.sources = root, sources
        self.required: set[str] | None = None
        self.is_on_path = False

    def find_spec(self, name: str, path: object = None, *_: object) -> ModuleSpec | None:
        if path is not None or name not in self.required_names():
            return None
        sites = self.find_sites()
        folders = [self.root, os.path.join(self.root, "src"), *sites]
        found = next(filter(None, (locate(name, folder) for folder in folders)), None)
        if not found:
            return None
        # A module of the project must never be preloaded, and this event prevents that.
        sys.audit("toolkiln.import_captured")
        if self.sealed:
            raise ImportError(
                f"{name} is in the project, which can change without a new approval, so code that "
                "may hold a secret or full access cannot import it. Add the tool from a "
                'source_path, which captures its imports, or name the package in "dependencies".'
            )
        # Without a scope that covers it, this raises the error that names the one to ask for.
        needed = next((site for site in sites if found.startswith(site + os.sep)), found)
        with os.scandir(needed) if os.path.isdir(needed) else open(needed, "rb"):
            self.extend_path(folders[:2], sites)
        return spec_for(name, found)

    def required_names(self) -> set[str]:
        if self.required is None:
            self.required = {name for text in self.sources for name in imports(ast.parse(text))}
        return self.required

    def find_sites(self) -> list[str]:
        """The sandbox may not let these be listed, so each likely name is tried, ours first."""
        versions = [sys.version_info.minor, *range(30, 7, -1)]
        layouts = [*(f"lib/python3.{n}/site-packages" for n in versions), "Lib/site-packages"]
        sites = (os.path.join(self.root, venv, layout) for venv in VENVS for layout in layouts)
        return [site for site in sites if os.path.isdir(site)][:1]

    def extend_path(self, folders: list[str], sites: list[str]) -> None:
        """Lets the project's modules import one another, and what is installed for them."""
        import site

        if not self.is_on_path:
            self.is_on_path = True
            sys.path += folders
            for folder in sites:
                site.addsitedir(folder)


def imports(node: ast.AST) -> Iterator[str]:
    """Yields the top-level names that are imported outside any `try` that has a handler."""
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module.partition(".")[0]
    elif not isinstance(node, ast.expr) and not getattr(node, "handlers", None):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def locate(name: str, folder: str) -> str | None:
    stem = os.path.join(folder, name)
    if os.path.isfile(os.path.join(stem, "__init__.py")):
        return stem
    if os.path.isfile(f"{stem}.py"):
        return f"{stem}.py"
    return stem if os.path.isdir(stem) and may_hold_modules(stem) else None


def may_hold_modules(folder: str) -> bool:
    """Tells a namespace package from a folder of data that has a library's name."""
    try:
        return any(name.endswith(".py") for name in os.listdir(folder))
    except PermissionError:
        return os.path.basename(os.path.dirname(folder)) in ("src", "site-packages")


def spec_for(name: str, path: str) -> ModuleSpec | None:
    """Builds the spec directly, because the folder above the module may not be readable."""
    from importlib.machinery import ModuleSpec
    from importlib.util import spec_from_file_location

    file = os.path.join(path, "__init__.py") if os.path.isdir(path) else path
    if os.path.isfile(file):
        return spec_from_file_location(name, file)
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [path]
    return spec
