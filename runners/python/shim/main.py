"""The warm process. It runs none of the tool's own code, and forks a child for each call."""

from __future__ import annotations

import builtins
import gc
import json
import os
import sys

from . import api, audit, channel, internals
from .calls import CallHandler
from .command import CommandHandler
from .loading.program import Program
from .loading.project import ProjectImporter
from .preload.imports import Preloader
from .replies import codec
from .run import RunHandler

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


def main(greeting: str, bundle: bytes) -> None:
    # A collection would write to every object, and so make each child copy its page.
    gc.disable()
    request = json.loads(greeting)
    preloader = Preloader(request, bundle)
    set_up_interpreter(request)
    ProjectImporter.sealed = request["sealed"]
    program = Program(request)
    kind = CommandHandler if program.style == "command" else CallHandler
    handler = (RunHandler if request.get("blank") else kind)(program, preloader, request)
    # From here on, the collector lists only objects of the tool and its libraries.
    gc.freeze()
    if "call" in request:
        handler.take_over(*request["call"])
    if request["keepAlive"] or not hasattr(os, "fork"):
        handler.serve()
    preloader.preload(program)
    handler.warm_up()
    fork_calls(handler)


def set_up_interpreter(request: dict[str, Any]) -> None:
    os.set_inheritable(channel.DESCRIPTOR, False)
    stdout: Any = sys.stdout
    stdout.reconfigure(errors="backslashreplace")
    # These are the work of `site`, which does not run at start-up.
    sys.prefix = sys.exec_prefix = request.get("prefix", sys.prefix)
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    os.environ["PATH"] = request.get("pathPrefix", "") + os.environ.get("PATH", "")
    # These libraries would start a thread for each core, and the sandbox limits threads.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, str(min(os.cpu_count() or 1, 4)))
    sys.modules["toolkiln"] = api
    sys.addaudithook(audit.on_event)
    internals.fork_by_default()


def fork_calls(handler: CallHandler) -> NoReturn:
    """Each child writes a dot to a pipe once it has replied. Its exit status is the tool's."""
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    while pid := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        try:
            note = os.read(reader, 256)
        except BlockingIOError:
            note = b""
        if note.endswith(b"."):
            continue
        if note and code >= 0 and isinstance(handler, CommandHandler):
            handler.reply_for_child(note, code)
        else:
            report_exit(code)
    handler.serve(parent_pipe=writer)


def report_exit(code: int) -> None:
    from signal import Signals

    names = {-number: number.name for number in Signals}
    end = {"code": code} if code >= 0 else {"signal": names.get(code, str(-code))}
    channel.send(b"exit", b"-", codec.encode(end))
    # This waits for the server to end the worker. It may first find that a limit was the cause.
    channel.receive(b"")
