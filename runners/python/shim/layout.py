"""Where in the project a local import may lie. Paths are relative, with forward slashes."""

from __future__ import annotations


def roots(entry_path: str) -> list[str]:
    """The tool's folder, then each above it, as prefixes."""
    folders = entry_path.split("/")[:-1]
    return [
        "".join(f"{name}/" for name in folders[:depth]) for depth in range(len(folders), -1, -1)
    ]


def files_of(stem: str) -> list[str]:
    """The files that can be the module at `stem`, best first."""
    return [f"{stem}/__init__.py", f"{stem}.py"] if stem else ["__init__.py"]


def stems(name: str, path: str, entry_path: str) -> list[str]:
    """Where the module may lie that the file at `path` imports as `name`."""
    relative = name.lstrip(".")
    level = len(name) - len(relative)
    bases = roots(path)[level - 1 : level] if level else roots(entry_path)
    return [(base + relative.replace(".", "/")).rstrip("/") for base in bases]
