"""Runs pip so that it fetches no direct URL and builds nothing.

Even with --only-binary, pip downloads and builds a `name @ URL` requirement that it finds in a
wheel's metadata, and has no option against that. If a later pip lacks what is replaced here, this
fails before pip starts.
"""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any, NoReturn

# pip's modules import each other in circles, and load only in the order that pip itself uses.
main = import_module("pip._internal.cli.main").main
import_module("pip._internal.commands.install")
Requirement = import_module("pip._internal.req.req_install").InstallRequirement
Source = import_module("pip._internal.distributions.sdist").SourceDistribution
Refusal = import_module("pip._internal.exceptions").CommandError


def replace(owner: type, method: str, replacement: object) -> Any:
    original = vars(owner)[method]
    setattr(owner, method, replacement)
    return original


def registry_only(self: Any, *args: Any, **keywords: Any) -> None:
    initialise(self, *args, **keywords)
    if self.req is not None and self.req.url:
        needer = getattr(self.comes_from, "name", "A package")
        raise Refusal(f"{needer} depends on {self.req.name} by direct URL.")


def never_build(self: Any, *_args: Any, **_keywords: Any) -> NoReturn:
    raise Refusal(f"{self.req.name} has no usable wheels.")


initialise = replace(Requirement, "__init__", registry_only)
replace(Source, "prepare_distribution_metadata", never_build)
sys.exit(main(sys.argv[1:]))
