"""Runs pip so that it builds nothing and fetches no direct URL.

Even with --only-binary, pip downloads and builds a `name @ URL` requirement that it finds in a
wheel's metadata. Every build runs in another process, so an audit hook rules builds out.

Nothing public tells of such a requirement before it is fetched, so this file holds the one use of
pip's private modules. If a later pip lacks that class, this fails before pip starts. If pip stops
using it, the test "nothing is built, or fetched from a direct URL" fails.
"""

import os
import runpy
import sys
from importlib import import_module
from typing import Any

# pip's modules import each other in circles, and load only in the order that pip itself uses.
import_module("pip._internal.cli.main")
import_module("pip._internal.commands.install")
Requirement = import_module("pip._internal.req.req_install").InstallRequirement
initialize = Requirement.__init__


def refuse_direct_url(self: Any, *args: Any, **keywords: Any) -> None:
    initialize(self, *args, **keywords)
    if self.req is not None and self.req.url:
        dependent = getattr(self.comes_from, "name", "A package")
        sys.exit(f"{dependent} depends on {self.req.name} by direct URL.")


def refuse_programs(event: str, args: tuple[Any, ...]) -> None:
    """Lets pip ask `keyring` for a password. It does without programs that describe the system."""
    if event == "subprocess.Popen" and not os.path.basename(args[0] or "").startswith("keyring"):
        raise PermissionError("Only wheels can be installed, so pip may start no program.")


Requirement.__init__ = refuse_direct_url
sys.addaudithook(refuse_programs)
runpy.run_module("pip", run_name="__main__")
