"""Calls a source package's build backend as PEP 517 describes. This runs inside the sandbox.

The arguments are a step, the site folder with the build's requirements, and the folder for the
wheel. The working directory is the package's. The answer goes to descriptor 3, as JSON.
"""

import json
import os
import site
import sys
import tomllib
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

LEGACY = {"requires": ["setuptools>=40.8"], "build-backend": "setuptools.build_meta:__legacy__"}


def read_build_system() -> dict[str, Any]:
    path = Path("pyproject.toml")
    settings = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    system = settings.get("build-system", {})
    if "build-backend" in system:
        return {"requires": [], **system}
    return {**LEGACY, "requires": [*LEGACY["requires"], *system.get("requires", [])]}


def load_backend(system: dict[str, Any]) -> Any:
    sys.path[:0] = map(os.path.abspath, system.get("backend-path", []))
    module, _, attributes = system["build-backend"].partition(":")
    return reduce(getattr, filter(None, attributes.split(".")), import_module(module))


def run_step(step: str, requirements: str, output: str) -> list[str]:
    system = read_build_system()
    if step == "declared":
        return list(system["requires"])
    site.addsitedir(requirements)
    backend = load_backend(system)
    if step == "further":
        return list(getattr(backend, "get_requires_for_build_wheel", list)())
    return [backend.build_wheel(output)]


if __name__ == "__main__":
    os.write(3, json.dumps(run_step(*sys.argv[1:])).encode())
