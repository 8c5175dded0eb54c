"""Reads parameters from docstrings in the Google, NumPy and Sphinx styles."""

HEADINGS = {"args", "arguments", "parameters", "params", "keyword args", "keyword arguments"}
SPELLINGS = {"string": "str", "integer": "int", "boolean": "bool", "number": "float"}


def read_parameters(docstring: str) -> dict[str, tuple[str, str]]:
    """Maps each parameter to its type as a hint and its description. Either may be empty."""
    found: dict[str, tuple[str, str]] = {}
    lines = [line for line in docstring.splitlines() if line.strip()]
    for index, line in enumerate(lines):
        if line.strip().rstrip(":").lower() in HEADINGS and lines[index + 1 :]:
            underlined = is_rule(lines[index + 1])
            found.update(
                read_numpy(lines[index + 2 :])
                if underlined
                else read_google(lines[index + 1 :], line)
            )
    found.update(read_sphinx(lines))
    return {name: (as_hint(kind), text.strip()) for name, (kind, text) in found.items()}


def is_rule(line: str) -> bool:
    return set(line.strip()) == {"-"}


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def split_entries(lines: list[str]) -> list[tuple[str, str]]:
    """Pairs each line that is as deep as the first with the text of the deeper lines after it."""
    blocks: list[list[str]] = []
    for line in lines:
        if indent(line) <= indent(lines[0]):
            blocks.append([])
        blocks[-1].append(line.strip())
    return [(head, " ".join(rest)) for head, *rest in blocks]


def read_google(lines: list[str], heading: str) -> dict[str, tuple[str, str]]:
    depth = indent(lines[0])
    # A bare heading ends the section too, for entries that are not indented.
    ends = (
        index
        for index, line in enumerate(lines)
        if indent(line) < depth or (indent(line) == indent(heading) and line.rstrip()[-1] == ":")
    )
    found = {}
    for head, rest in split_entries(lines[: next(ends, None)]):
        label, _, text = head.lstrip("-* ").partition(":")
        name, _, kind = label.partition("(")
        found[name.strip()] = kind.strip().removesuffix(")"), f"{text} {rest}"
    return found


def read_numpy(lines: list[str]) -> dict[str, tuple[str, str]]:
    end = next((index - 1 for index, line in enumerate(lines) if is_rule(line)), None)
    found = {}
    for head, text in split_entries(lines[:end]):
        names, _, kind = head.partition(":")
        found.update({name.strip(): (kind, text) for name in names.split(",")})
    return found


def read_sphinx(lines: list[str]) -> dict[str, tuple[str, str]]:
    start = next((i for i, line in enumerate(lines) if line.lstrip().startswith(":")), len(lines))
    found: dict[str, tuple[str, str]] = {}
    for head, rest in split_entries(lines[start:]):
        label, _, text = head[1:].partition(":")
        field, *words = label.split() or [""]
        if words and field in ("param", "parameter", "arg", "keyword", "type"):
            kind, description = found.get(words[-1], ("", ""))
            if field == "type":
                found[words[-1]] = text, description
            else:
                found[words[-1]] = " ".join(words[:-1]) or kind, f"{text} {rest}"
    return found


def as_hint(kind: str) -> str:
    for tail in (", optional", ", default"):
        kind = kind.partition(tail)[0].strip()
    if kind in ("optional", "required"):
        return ""
    if kind.startswith("{") and kind.endswith("}"):
        return f"Literal[{kind[1:-1]}]"
    if " or " in kind and " of " not in kind:
        return " | ".join(map(as_hint, kind.split(" or ")))
    if kind.startswith("list of ") and " or " not in kind:
        item = kind.removeprefix("list of ")
        return f"list[{as_hint(item.removesuffix('s'))}]"
    return SPELLINGS.get(kind, kind)
