"""Gives each call the files that preloaded imports left in the scratch folder, such as caches."""

import os
import stat

# Each entry has a path, a mode and, unless it is a folder, the content.
Snapshot = list[tuple[str, int, bytes | None]]

MOST_BYTES = 4_000_000


def snapshot(folder: str) -> Snapshot:
    """Raises ValueError if the folder holds more than small, regular files."""
    entries: Snapshot = []
    size = 0
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in folders + files):
            info = os.lstat(path)
            size += info.st_size
            if stat.S_ISDIR(info.st_mode):
                entries.append((path, info.st_mode, None))
            elif stat.S_ISREG(info.st_mode) and size <= MOST_BYTES:
                with open(path, "rb") as file:
                    entries.append((path, info.st_mode, file.read()))
            else:
                raise ValueError(f"{path} cannot be copied for each call.")
    return entries


def restore(entries: Snapshot) -> None:
    for path, mode, content in entries:
        if content is None:
            os.makedirs(path, stat.S_IMODE(mode), exist_ok=True)
        elif not os.path.exists(path):
            with open(os.open(path, os.O_WRONLY | os.O_CREAT, stat.S_IMODE(mode)), "wb") as file:
                file.write(content)


def empty(folder: str) -> None:
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            empty(entry.path)
            os.rmdir(entry.path)
        else:
            os.remove(entry.path)
