"""The warm process. It runs none of the tool's code, and forks a clean child for each call."""

from __future__ import annotations

import builtins
import gc
import os
import sys
from _sitebuiltins import Quitter

from . import channel, codec, pools
from .child import Child
from .program import Program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def main(greeting: str) -> None:
    gc.disable()
    request = codec.decode(greeting)
    program = Program(request)
    prepare(program, request)
    child = Child(program, request)
    child.survey()
    # A fork would leave behind the threads that a library started as it was imported.
    while hasattr(os, "fork") and not request["keepAlive"] and not has_threads():
        fork_calls(child)
        child.survey()
    child.serve()


def prepare(program: Program, request: dict[str, Any]) -> None:
    os.set_inheritable(channel.DESCRIPTOR, False)
    stdout: Any = sys.stdout
    stdout.reconfigure(errors="backslashreplace")
    sys.argv[:] = [program.path]
    sys.prefix = sys.exec_prefix = request.get("prefix", sys.prefix)
    vars(builtins).update({name: Quitter(name, "") for name in ("exit", "quit")})
    pools.install(confined="granted" in request)
    for path in program.sources:
        try:
            program.compile(path)
        except (SyntaxError, ValueError):
            # Each call reports it.
            pass
    if program.uses_json:
        __import__("json")
    if program.is_async:
        __import__("asyncio")
    if any("import" in source for source in program.sources.values()):
        prepare_imports(program, request["sites"])


def prepare_imports(program: Program, sites: list[str]) -> None:
    from .preload import preload

    if any("toolkiln" in source for source in program.sources.values()):
        from . import api

        sys.modules["toolkiln"] = api
    if not program.files:
        preload(program, sites, set())
        return
    from . import captured

    program.package = captured.package_of(program.path)
    preload(program, sites, captured.names_beside(program))


def has_threads() -> bool:
    return "threading" in sys.modules and sys.modules["threading"].active_count() > 1


def fork_calls(child: Child) -> None:
    """Serves calls until one imports a module, and then imports it for those that follow."""
    heard, told = os.pipe()
    os.set_blocking(heard, False)
    report = b"."
    while report == b".":
        pid = os.fork()
        if pid == 0:
            child.serve(told)
        status = os.waitpid(pid, 0)[1]
        try:
            report = os.read(heard, 65536)
        except BlockingIOError:
            report_exit(os.waitstatus_to_exitcode(status))
    os.close(heard)
    os.close(told)
    from .preload import load

    load(report[1:].decode(errors="replace").split())


def report_exit(code: int) -> None:
    from signal import Signals

    names = {-number: number.name for number in Signals}
    end = {"code": code} if code >= 0 else {"signal": names.get(code, str(-code))}
    channel.send(b"exit", b"-", codec.encode(end))
    # The server ends the whole tree, and may first tell that a limit was the cause.
    channel.receive(b"")
