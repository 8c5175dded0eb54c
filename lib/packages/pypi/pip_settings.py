"""Prints the user's pip settings as JSON, in pip's order of precedence.

pip itself may be absent, and a virtual environment's pip.conf is a project's, so is left out.
"""

import configparser
import json
import os
import sys
from pathlib import Path


def files() -> list[Path]:
    """Returns the files that pip reads. A later one overrides an earlier one."""
    env = os.environ
    chosen = env.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    home = Path.home()
    if sys.platform == "win32":
        name = "pip.ini"
        shared = [Path(env.get("ALLUSERSPROFILE", "C:\\ProgramData"), "pip")]
        own = [home / "pip", Path(env.get("APPDATA", home), "pip")]
    elif sys.platform == "darwin":
        name = "pip.conf"
        shared = [Path("/Library/Application Support/pip")]
        support = home / "Library/Application Support/pip"
        own = [home / ".pip", support if support.is_dir() else home / ".config/pip"]
    else:
        name = "pip.conf"
        folders = (env.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)
        shared = [*(Path(folder, "pip") for folder in folders), Path("/etc")]
        own = [
            home / ".pip",
            Path(env.get("XDG_CONFIG_HOME") or home / ".config", "pip"),
        ]
    if chosen and Path(chosen).exists():
        return [*(folder / name for folder in shared), Path(chosen)]
    return [folder / name for folder in shared + own]


def normal(key: str) -> str:
    key = key.lower().replace("_", "-").removeprefix("--")
    return "timeout" if key == "default-timeout" else key


def settings() -> dict[str, str]:
    parser = configparser.RawConfigParser()
    for path in files():
        try:
            parser.read(path, encoding="utf-8-sig")
        except (configparser.Error, UnicodeError) as error:
            # The error's own text quotes the line, which may hold a password.
            cause = type(error).__name__
            sys.exit(f"{path} cannot be read ({cause}). Ask the user to repair it.")
    pairs = [
        pair
        for section in ("global", "install")
        if parser.has_section(section)
        for pair in parser.items(section)
    ]
    variables = os.environ.items()
    pairs += [(key[4:], value) for key, value in variables if key.startswith("PIP_")]
    return {normal(key): value for key, value in pairs if value}


if __name__ == "__main__":
    print(json.dumps(settings()))
