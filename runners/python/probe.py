"""Prints this interpreter's path, its version and the files that it needs."""

import sys


def needed() -> "list[str]":
    del sys.path[0]
    import os
    import site

    # site finds the folders, but nothing in them may run here, outside the sandbox.
    sites: list[str] = []
    library = list(sys.path)
    vars(site).update(
        addsitedir=lambda folder, *_: sites.append(folder),
        execsitecustomize=lambda: None,
        execusercustomize=lambda: None,
    )
    site.main()
    base = sys.base_prefix
    within = ["lib", "lib64"]
    if os.path.isdir(os.path.join(base, "conda-meta")):
        within += ["ssl", "share", "fonts", "etc/fonts", "Library"]
    if ".framework" in base:
        within += [".", "Resources/Python.app/Contents/MacOS/Python"]
    paths = sites + library + [os.path.join(base, name) for name in within]
    brew, cellar, _ = os.path.realpath(base).partition("/Cellar/")
    if cellar:
        shared = ["Cellar", "opt", "etc/ca-certificates", "etc/openssl@3/cert.pem"]
        paths += [os.path.join(brew, name) for name in shared]
    return [*paths, os.path.join(sys.prefix, "pyvenv.cfg")]


VERSION = ".".join(map(str, sys.version_info[:3]))
ANSWER = "\0".join([sys.executable, VERSION, *needed(), ""])
sys.stdout.buffer.write(ANSWER.encode("utf-8", "replace"))
