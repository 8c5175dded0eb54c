"""The process in which a tool's code runs."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from _collections import deque  # type: ignore[import-not-found]
from _io import _IOBase

from . import channel, codec
from .program import Program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# An OSError does not say whether reading or writing was refused, but these audit events do.
WATCHED = frozenset(
    "open os.chmod os.chown os.exec os.link os.listdir os.mkdir os.posix_spawn os.remove os.rename "
    "os.rmdir os.symlink os.truncate os.utime socket.bind socket.connect socket.getaddrinfo "
    "socket.gethostbyname sqlite3.connect subprocess.Popen".split()
)
attempts: Any = deque(maxlen=32)
# The folders that glob and os.walk were asked for. Both take one that is refused for an empty one.
listed: list[Any] = []

REHEARSAL = {
    "source": "def main(*a, **k):\n return {'a': [1 + 1, 0.5 * 3, f'{a}', None, str(k)]}",
    "entryPoint": "main",
}


def watch(event: str, args: tuple[Any, ...]) -> None:
    if event in WATCHED:
        # Holding a socket would keep it open.
        attempts.append((event, args[1] if event in ("socket.bind", "socket.connect") else args))
    elif event == "os.scandir" and len(listed) < 32:
        listed.append(args[0])


class Child:
    def __init__(self, program: Program, request: dict[str, Any]) -> None:
        self.program = program
        self.request = request
        # Copies, since the tool may close or redirect its own.
        self.outputs = [
            os.dup(stream) for stream in ((1, 2) if program.style == "script" else (1,))
        ]
        style = "object" if program.style == "object" else "keywords"
        self.stand_in = Program({**REHEARSAL, "callStyle": style})
        self.stand_in.compile(self.stand_in.path)
        self.stage = os.pipe()
        self.generators: list[Any] = []
        self.pid = os.getpid()
        sys.addaudithook(watch)

    def survey(self) -> None:
        """Notes and freezes the state that every call starts from."""
        self.program.share_lines()
        self.module_count = len(sys.modules)
        self.path = list(sys.path)
        self.environment = dict(vars(os.environ)["_data"])
        if "random" in sys.modules:
            random = sys.modules["random"]
            # The module's own generator is seeded by the fork itself.
            found = (item for item in gc.get_objects() if type(item) is random.Random)
            self.generators += [item for item in found if item is not random._inst]
        gc.freeze()
        # Python rewrites code as it warms up, which in a fork would copy its pages.
        for _ in range(10):
            self.rehearse()

    def serve(self, parent: int | None = None) -> NoReturn:
        """Answers one call, or all if the tool is kept alive, and tells `parent` that it did."""
        try:
            self.pid = os.getpid()
            self.prepare()
            while True:
                channel.send(b"ready", b"-", b"%d" % self.pid)
                self.answer(self.program, channel.DESCRIPTOR, channel.DESCRIPTOR, self.outputs)
                if not self.request["keepAlive"]:
                    break
            if parent is not None:
                # The server has the reply to pass on, and may be waiting for this core.
                os.sched_yield()
                os.write(parent, b"." + self.newly_imported())
        finally:
            os._exit(0)

    def prepare(self) -> None:
        for generator in self.generators:
            generator.seed()
        for name in ("numpy.random", "torch"):
            if name in sys.modules:
                sys.modules[name].seed()
        if self.program.files:
            from .captured import install

            install(self.program)
        if self.program.is_async:
            self.program.event_loop().run_until_complete(sys.modules["asyncio"].sleep(0))
        self.rehearse()
        gc.enable()

    def rehearse(self) -> None:
        """Each page that a fork first touches costs a fault. This takes them ahead of the call."""
        heard, told = self.stage
        os.write(told, b'call - {"a":[1,0.5,"a"]}\n')
        self.answer(self.stand_in, heard, told, [told])
        os.read(heard, 400)
        self.stand_in.module = None
        del sys.modules["__tool__"]

    def answer(self, program: Program, heard: int, told: int, outputs: list[int]) -> None:
        _, channel.call_id, arguments = channel.receive(b"call", heard)
        attempts.clear()
        listed.clear()
        try:
            kind, payload = b"result", codec.encode(program.run(arguments.decode()))
        except BaseException as error:
            from .faults import describe

            kind, payload = b"error", describe(error, program, self.request)
        if os.getpid() != self.pid:
            # The tool forked, and its copy came back here.
            os._exit(0)
        if listed:
            from .refusals import report_unlisted

            report_unlisted()
        if not self.request["keepAlive"]:
            finish(program is self.program)
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except Exception:
                pass
        for output in outputs:
            os.write(output, channel.call_id)
        channel.send(kind, channel.call_id, payload, told)

    def newly_imported(self) -> bytes:
        """Library modules that the call loaded, and that would load the same in the parent."""
        if len(sys.modules) <= self.module_count + 1:
            return b""
        if sys.path != self.path or vars(os.environ)["_data"] != self.environment:
            return b""
        specs = [getattr(module, "__spec__", None) for module in list(sys.modules.values())]
        names = [
            spec.name
            for spec in specs[self.module_count :]
            if spec and (spec.has_location or spec.name.startswith("_toolkiln."))
        ]
        # More than a pipe is sure to hold would never be read. The next call reports the rest.
        return " ".join(names).encode()[:16_000]


def finish(in_earnest: bool) -> None:
    """What Python does as it exits, short of waiting for threads and processes."""
    if in_earnest and atexit._ncallbacks():
        if "multiprocessing.util" in sys.modules:
            atexit.unregister(sys.modules["multiprocessing.util"]._exit_function)
        atexit._run_exitfuncs()
    # The parent's objects are frozen, and so are not listed.
    objects = gc.get_objects()
    kinds = {kind for kind in set(map(type, objects)) if issubclass(kind, _IOBase)}
    if kinds:
        from .leftovers import close_files

        close_files([item for item in objects if type(item) in kinds])
