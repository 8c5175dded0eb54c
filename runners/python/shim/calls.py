"""Answers calls, in the process where the tool's code runs."""

from __future__ import annotations

import atexit
import gc
import os
import sys

from . import audit, channel, shutdown
from .loading.program import Program
from .preload.randomness import reseed
from .replies import codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from .open_files import OpenFiles
    from .preload.imports import Preloader

REHEARSAL = {
    "source": "def main(*a, **k):\n return {'a': [1 + 1, 0.5 * 3, f'{a}', None, str(k)]}",
    "entryPoint": "main",
}


class CallHandler:
    def __init__(self, program: Program, preloader: Preloader, request: dict[str, Any]) -> None:
        self.program, self.preloader, self.request = program, preloader, request
        # The end of a call is marked on copies, since the tool may close or redirect its own.
        self.outputs = [os.dup(fd) for fd in ((1, 2) if program.prints_result else (1,))]
        style = "object" if program.style == "object" else "keywords"
        self.stand_in = Program({**REHEARSAL, "callStyle": style})
        self.rehearsal_pipe = os.pipe()
        self.preloaded_finalizers: list[Any] = []
        self.reply: tuple[bytes, bytes] | None = None
        self.parent_pipe: int | None = None
        self.pid = os.getpid()
        self.open_files: OpenFiles | None = None
        if request["keepAlive"]:
            from . import open_files

            self.open_files = open_files.OpenFiles()
        sys.argv[:] = [program.path]
        # Handlers run in reverse order, so this one runs after all those of the tool.
        atexit.register(self.reply_at_exit)

    def warm_up(self) -> None:
        """Fixes the state that every child starts from."""
        self.preloaded_finalizers = shutdown.find_finalizers()
        gc.freeze()
        # Python rewrites code as it warms up, which in a child would copy the code's pages.
        for _ in range(10):
            self.rehearse()

    def rehearse(self) -> None:
        """Calls a stand-in, so that a child takes its page faults before the real call arrives."""
        reader, writer = self.rehearsal_pipe
        os.write(writer, b'call - {"a":[1,0.5,"a"]}\n')
        reply = self.run(self.stand_in, self.receive(reader))
        shutdown.free_modules(self.stand_in.unload())
        self.send(reply, writer, [writer])
        os.read(reader, 400)

    def serve(self, parent_pipe: int | None = None) -> NoReturn:
        """Answers one call and exits, or answers every call if the tool is kept alive."""
        self.pid, self.parent_pipe = os.getpid(), parent_pipe
        reseed()
        self.program.prepare()
        self.rehearse()
        gc.enable()
        while True:
            channel.send(b"ready", b"-", b"%d" % self.pid)
            arguments = self.receive(channel.DESCRIPTOR)
            if parent_pipe is not None and self.preloader.is_stale():
                os.set_inheritable(parent_pipe, True)
                self.preloader.restart(call=[channel.call_id.decode(), arguments, parent_pipe])
            self.send(self.answer(arguments), channel.DESCRIPTOR, self.outputs)

    def take_over(self, call_id: str, arguments: str, parent_pipe: int) -> None:
        """Answers the call of a child that found its preloaded imports stale, and started again."""
        channel.call_id, self.parent_pipe = call_id.encode(), parent_pipe
        os.set_inheritable(parent_pipe, False)
        self.program.prepare()
        gc.enable()
        self.answer(arguments)

    def answer(self, arguments: str) -> tuple[bytes, bytes]:
        """Returns only if the tool is kept alive. Otherwise the reply is sent at exit."""
        self.preloader.complete()
        self.reply = self.run(self.program, arguments)
        if not self.request["keepAlive"]:
            self.program.close_event_loop()
            shutdown.exit_interpreter(lambda: may_have_effects(self.program, self.request))
        return self.reply

    def reply_at_exit(self) -> None:
        """Replies only now, when all that the call leaves behind has been written out."""
        # A process that the tool forked exits in the usual way.
        if self.reply and os.getpid() == self.pid:
            try:
                shutdown.finalize(self.program.unload(), self.preloaded_finalizers)
                self.send(self.reply, channel.DESCRIPTOR, self.outputs)
                if self.parent_pipe is not None:
                    # The server has the reply to pass on, and may be waiting for this core.
                    os.sched_yield()
                    os.write(self.parent_pipe, b".")
            finally:
                os._exit(0)

    def receive(self, descriptor: int) -> str:
        _, channel.call_id, arguments = channel.receive(b"call", descriptor)
        audit.attempts.clear()
        audit.listed.clear()
        return arguments.decode()

    def run(self, program: Program, arguments: str) -> tuple[bytes, bytes]:
        """Returns the kind and the payload of the reply."""
        try:
            try:
                result = program.run(arguments)
            finally:
                if self.open_files:
                    self.open_files.flush()
            if os.getpid() != self.pid:
                sys.exit()
            reply = b"result", codec.encode(result)
        except BaseException as error:
            if os.getpid() != self.pid:
                raise
            from .replies.faults import describe

            reply = b"error", describe(error, program, self.request)
        if audit.listed:
            from .replies.refusals import report_unlisted

            report_unlisted()
        return reply

    def send(self, reply: tuple[bytes, bytes], descriptor: int, outputs: list[int]) -> None:
        shutdown.flush_streams()
        for output in outputs:
            os.write(output, channel.call_id)
        channel.send(reply[0], channel.call_id, reply[1], descriptor)


def may_have_effects(program: Program, request: dict[str, Any]) -> bool:
    """Tells whether a thread could change a file, a host, the result or another tool's state."""
    granted = request.get("granted")
    if not granted or program.prints_result or granted["net"]:
        return True
    writes = any(path != request["scratch"] for path in granted["write"])
    # Only this module calls other tools. A mere mention of it costs no more than a wait.
    return writes or any("toolkiln" in source for source in program.sources.values())
