"""Prints this interpreter's path, its version and the files that it needs.

This runs outside the sandbox, so it only asks `site` where packages lie. `site.main` and
`site.addsitedir` would run the `.pth` and `.start` files in those folders. Pythons that are too
old for tools must get as far as printing their version.
"""

import sys

# Python puts the working directory first, and nothing may be imported from there.
del sys.path[0]

import os  # noqa: E402
import site  # noqa: E402
import sysconfig  # noqa: E402


def find_site_folders() -> "list[str]":
    """Returns the folders of installed packages, in the order in which Python searches them."""
    shared = [site.getusersitepackages(), *site.getsitepackages([sys.base_prefix])]
    beside = os.path.dirname(sys.executable)
    prefix = os.path.dirname(beside)
    for config in (os.path.join(folder, "pyvenv.cfg") for folder in (beside, prefix)):
        if os.path.isfile(config):
            with open(config, encoding="utf-8") as lines:
                pairs = [line.lower().partition("=") for line in lines]
            settings = {key.strip(): value.strip() for key, _, value in pairs}
            inherits = settings.get("include-system-site-packages", "true") == "true"
            # Before Python 3.14 `site` sets this, and Debian's list of folders depends on it.
            sys.prefix = prefix
            return [config, *site.getsitepackages([prefix]), *(shared if inherits else [])]
    return shared


def find_installation() -> "list[str]":
    """Returns the standard library, and the shared libraries and data that it loads."""
    base = sys.base_prefix
    within = ["lib", "lib64"]
    if os.path.isdir(os.path.join(base, "conda-meta")):
        within += ["ssl", "share", "fonts", "etc/fonts", "Library"]
    if ".framework" in base:
        within += [".", "Resources/Python.app/Contents/MacOS/Python"]
    paths = sys.path + [os.path.join(base, name) for name in within]
    paths += (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
    homebrew, cellar, _ = os.path.realpath(base).partition("/Cellar/")
    if cellar:
        shared = ["Cellar", "opt", "etc/ca-certificates", "etc/openssl@3/cert.pem"]
        paths += [os.path.join(homebrew, name) for name in shared]
    return [path for path in paths if path]


VERSION = ".".join(map(str, sys.version_info[:3]))
ANSWER = "\0".join([sys.executable, VERSION, *find_site_folders(), *find_installation(), ""])
sys.stdout.buffer.write(ANSWER.encode("utf-8", "replace"))
