"""Says where in the project a local import may lie. Paths are relative, with forward slashes."""


def search_folders(path: str) -> list[str]:
    """Returns the file's folder and then each folder above it, as prefixes of paths."""
    names = path.split("/")[:-1]
    return ["".join(f"{name}/" for name in names[:depth]) for depth in range(len(names), -1, -1)]


def module_files(stem: str) -> list[str]:
    """Returns the files that can be the module at `stem`, in the order that Python tries them."""
    return [f"{stem}/__init__.py", f"{stem}.py"] if stem else ["__init__.py"]


def module_stems(name: str, importer: str, tool_path: str) -> list[str]:
    """Returns the paths, less an extension, at which `importer` may find the module `name`."""
    relative = name.lstrip(".")
    level = len(name) - len(relative)
    folders = search_folders(importer)[level - 1 : level] if level else search_folders(tool_path)
    return [(folder + relative.replace(".", "/")).rstrip("/") for folder in folders]
