"""Names the permission whose lack caused an exception."""

from __future__ import annotations

import os
import sys

from ..api import ToolError
from ..audit import attempts, listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STARTS = ("subprocess.Popen", "os.exec", "os.posix_spawn")


def refusal_of(chain: list[BaseException], granted: dict[str, list[str]] | None) -> object:
    """`granted` is None where nothing is confined."""
    recent = list(attempts)[::-1]
    for error in chain:
        if isinstance(error, ToolError):
            return error.refusal
        found = granted is not None and (
            refused_variable(error)
            or refused_address(error, recent, granted)
            or refused_file(error, recent, granted)
        )
        if found:
            return {"permission": found[0], "value": found[1]}
    return None


def report_unlisted() -> None:
    """Logs a folder that could not be listed, in the words that the server gives advice for."""
    for folder in ["." if item is None else item for item in listed]:
        try:
            if is_path(folder):
                os.scandir(folder).close()
        except PermissionError as error:
            path = os.path.abspath(os.fsdecode(folder))
            os.write(2, os.fsencode(f"python: cannot list '{path}': {error.strerror}\n"))
            return
        except (OSError, ValueError):
            pass


def raising_frame(error: BaseException) -> Any:
    """Returns the frame that raised the error, if it was raised."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return trace and trace.tb_frame


def refused_variable(error: BaseException) -> tuple[str, str] | None:
    frame = raising_frame(error)
    if isinstance(error, KeyError) and frame and frame.f_locals.get("self") is os.environ:
        return "env", str(error.args[0])
    return None


def refused_address(
    error: BaseException, recent: list[Any], granted: dict[str, list[str]]
) -> tuple[str, str] | None:
    refused = isinstance(error, PermissionError) and error.filename is None
    unresolved = isinstance(error, getattr(sys.modules.get("socket"), "gaierror", ()))
    if not refused and not (unresolved and not granted["net"]):
        return None
    tried = [(event, args) for event, args in recent if event.startswith("socket.")]
    if not tried or tried[0][0] == "socket.bind" or not isinstance(tried[0][1], tuple):
        return None
    host, port = (*tried[0][1], None)[:2]
    # The name that was looked up says more than the address that it gave.
    lookups = (args for event, args in tried if event == "socket.getaddrinfo")
    host = next((args[0] for args in lookups if args[1] == port), host)
    if not host:
        return None
    host = f"[{host}]" if ":" in os.fsdecode(host) else os.fsdecode(host)
    return "net", f"{host}:{port}" if isinstance(port, int) and port not in (0, 80, 443) else host


def refused_file(
    error: BaseException, recent: list[Any], granted: dict[str, list[str]]
) -> tuple[str, str] | None:
    if type(error).__module__ == "sqlite3" and "unable to open database" in str(error):
        name = next((args[0] for event, args in recent if event == "sqlite3.connect"), None)
        if name is None or os.fsdecode(name).startswith("file:"):
            return None
        # SQLite keeps its journal beside the database.
        return unless_granted("write", os.path.dirname(os.path.abspath(name)), granted)
    if isinstance(error, PermissionError) and recent[:1] == [("os.listdir", (None,))]:
        # The error of `os.listdir()` names no folder.
        return unless_granted("read", ".", granted)
    if not isinstance(error, (PermissionError, FileNotFoundError)) or not is_path(error.filename):
        return None
    name = os.fsdecode(error.filename)
    tried = (a for a in recent if is_path(a[1][0]) and os.fsdecode(a[1][0]) == name)
    event, args = next(tried, None) or ("", error.args)
    if event in STARTS:
        return "run", os.path.abspath(name) if os.sep in name else name
    if isinstance(error, FileNotFoundError):
        return None
    changes = event not in ("", "os.listdir")
    writes = args[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT) if event == "open" else changes
    kind = "write" if writes else "read"
    return unless_granted(kind, name, granted) or (
        error.filename2 and unless_granted(kind, error.filename2, granted)
    )


def is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def unless_granted(kind: str, name: Any, granted: dict[str, list[str]]) -> tuple[str, str] | None:
    """Returns None within a granted scope, where the file's own mode must be the cause."""
    path = os.path.realpath(os.fsdecode(name))
    scopes = granted["write"] + (granted["read"] if kind == "read" else [])
    covered = any(os.path.join(path, "").startswith(os.path.join(scope, "")) for scope in scopes)
    return None if covered else (kind, path)
