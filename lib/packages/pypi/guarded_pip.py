"""Runs pip so that it builds nothing and fetches no direct URL.

Even with --only-binary, pip downloads and builds a `name @ URL` requirement that it finds in a
wheel's metadata. Every build runs in another process, so an audit hook rules builds out.

With TOOLKILN_SOURCE set, pip stops at the first source package that it would have to build. That
package is moved to the folder so named, and its name is printed last.

Nothing public tells of either case before it is too late, so this file holds the one use of
pip's private modules. If a later pip lacks that class, this fails before pip starts. If pip stops
using it, the test "the installer builds nothing, and fetches no direct URL" fails.
"""

import os
import re
import runpy
import shutil
import sys
from importlib import import_module
from typing import Any

# pip's modules import each other in circles, and load only in the order that pip itself uses.
import_module("pip._internal.cli.main")
import_module("pip._internal.commands.install")
Requirement = import_module("pip._internal.req.req_install").InstallRequirement
initialize = Requirement.__init__
has_wheel: set[str] = set()


def refuse_direct_url(self: Any, *args: Any, **keywords: Any) -> None:
    initialize(self, *args, **keywords)
    if self.req is not None and self.req.url:
        dependent = getattr(self.comes_from, "name", "A package")
        sys.exit(f"{dependent} depends on {self.req.name} by direct URL.")


def name_of(requirement: Any) -> str:
    return re.sub(r"[-_.]+", "-", requirement.name).lower()


def note_wheel(self: Any, attribute: str, value: Any) -> None:
    object.__setattr__(self, attribute, value)
    if attribute == "link" and value is not None and value.is_wheel and self.req:
        has_wheel.add(name_of(self))


def hand_over_source(self: Any) -> None:
    # pip tries wheels first. To get out of a conflict, it would go on to build every old release.
    if name_of(self) not in has_wheel:
        shutil.move(self.unpacked_source_directory, os.environ["TOOLKILN_SOURCE"])
        print(name_of(self), flush=True)
    # pip would report SystemExit as a crash.
    os._exit(0)


def refuse_programs(event: str, args: tuple[Any, ...]) -> None:
    """Lets pip ask `keyring` for a password. It does without programs that describe the system."""
    if event == "subprocess.Popen" and not os.path.basename(args[0] or "").startswith("keyring"):
        raise PermissionError("Builds run in the sandbox, so pip may start no program.")


Requirement.__init__ = refuse_direct_url
if "TOOLKILN_SOURCE" in os.environ:
    Requirement.__setattr__ = note_wheel
    Requirement.load_pyproject_toml = hand_over_source
sys.addaudithook(refuse_programs)
runpy.run_module("pip", run_name="__main__")
