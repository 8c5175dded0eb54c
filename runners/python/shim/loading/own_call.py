"""Makes a source that calls its own entry point do its work once.

The entry point gets a first statement that asks whether the module is still loading. If it is, that
call becomes the tool's call: it runs with the real arguments, and its result is the reply. This
holds however the source reaches the function, and the `try` or `with` around the call still works.
"""

from __future__ import annotations

import ast
import atexit
import builtins
import threading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Self

# This built-in name holds an `OwnCall` while the module loads, and None at other times.
HOOK = "__toolkiln_own_call__"
setattr(builtins, HOOK, None)


def add_prologue(function: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    is_async = isinstance(function, ast.AsyncFunctionDef)
    if is_async and yields(function):
        # An asynchronous generator may not return a value, and calling it does no work.
        return
    call = f"await {HOOK}.run_async" if is_async else f"{HOOK}.run"
    [prologue] = ast.parse(f"if {HOOK}: return {call}(globals()[{function.name!r}])").body
    for node in ast.walk(prologue):
        ast.copy_location(node, function)
    function.body.insert(0 if ast.get_docstring(function, False) is None else 1, prologue)


def yields(node: ast.AST) -> bool:
    scopes = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
    children = (child for child in ast.iter_child_nodes(node) if not isinstance(child, scopes))
    return isinstance(node, ast.Yield) or any(map(yields, children))


def is_used(name: str, statements: list[ast.stmt]) -> bool:
    """Tells whether the source names its entry point outside that function and a main guard."""

    def mentions(node: ast.AST, wanted: str) -> bool:
        return any(isinstance(one, ast.Name) and one.id == wanted for one in ast.walk(node))

    return any(
        mentions(node, name)
        for node in statements
        if getattr(node, "name", None) != name
        and not (isinstance(node, ast.If) and mentions(node.test, "__name__"))
    )


class OwnCall:
    """Surrounds the loading of the module. `call` calls a function with the real arguments."""

    def __init__(self, call: Callable[[Any], Any]) -> None:
        self.call = call
        self.is_made = self.is_loaded = False
        self.caller: threading.Thread | None = None
        self.value: object = None
        self.error: BaseException | None = None

    def __enter__(self) -> Self:
        setattr(builtins, HOOK, self)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        setattr(builtins, HOOK, None)
        self.is_loaded = error is None or isinstance(error, SystemExit)
        if self.is_made and not self.is_loaded and error is not self.error:
            # The source may have asserted the result that its own arguments would give.
            print(f"After its own call of the entry point, the source raised {error!r}.")
        return self.is_made

    def wait_for_threads(self) -> None:
        """A thread that the source has started may be the one that makes the call."""
        for thread in threading.enumerate():
            may_call = self.caller is thread or not (self.is_made or thread.daemon)
            if may_call and thread is not threading.current_thread():
                thread.join()

    def cover_exit_handlers(self) -> None:
        """Keeps the handlers that the source has registered so far from doing the work again."""

        def resume() -> None:
            self.is_made = True
            setattr(builtins, HOOK, self)

        atexit.register(resume)

    def run(self, entry: object) -> object:
        if self.claim():
            try:
                self.value = self.call(entry)
            except BaseException as error:
                self.error = error
            setattr(builtins, HOOK, self)
        return self.result()

    async def run_async(self, entry: object) -> object:
        if self.claim():
            try:
                value = self.call(entry)
                self.value = await value if hasattr(value, "__await__") else value
            except BaseException as error:
                self.error = error
            setattr(builtins, HOOK, self)
        return self.result()

    def claim(self) -> bool:
        """Lets the first call through, along with any recursive ones. Later ones get its result."""
        if self.is_made:
            return False
        self.is_made, self.caller = True, threading.current_thread()
        setattr(builtins, HOOK, None)
        return True

    def result(self) -> object:
        if self.error:
            raise self.error
        return self.value
