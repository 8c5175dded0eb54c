"""Infers a schema from a signature. What is not certain is refused."""

from __future__ import annotations

import _ast

from .analysis import Unfit
from .docstrings import documented
from .hints import Hints, Unknown, literal, schema_of_value
from .signature import ASK, parameters, sole_parameter
from .syntax import docstring_of, full_ast, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WHOLE = {"args", "arguments", "params", "parameters", "kwargs", "input", "inputs", "payload"}
KEEPS_SIGNATURE = {"functools.cache", "functools.lru_cache", "typing.no_type_check"}


def infer(name: str, entry: Any, tree: Any, style: str | None) -> tuple[str, dict[str, Any]]:
    hints = Hints(tree)
    try:
        for decorator in getattr(entry, "decorator_list", ()):
            if hints.name_of(getattr(decorator, "func", decorator)) not in KEEPS_SIGNATURE:
                raise Unknown(f"@{shown(decorator)} may change its parameters")
        whole = None if style == "keywords" else whole_object(entry, hints, style == "object")
        schema = by_keyword(entry, hints) if whole is None else whole
    except Unknown as error:
        raise Unfit(
            f"The schema of {name} cannot be inferred: {error}. {ASK}, or give each argument a "
            f"parameter with a type hint, as in `def {name}(text: str, limit: int = 10):`."
        ) from None
    return "keywords" if whole is None else "object", hints.with_definitions(schema)


def whole_object(entry: Any, hints: Hints, forced: bool) -> dict[str, Any] | None:
    """The schema, if the one parameter stands for all the arguments."""
    only = sole_parameter(entry.args)
    if only and only.annotation and hints.is_typed_dict(only.annotation):
        return hints.inlined(hints.schema(only.annotation))
    suggestive = only and (only.arg in WHOLE or only.arg.startswith("_"))
    if not forced and not only:
        return None
    schema = hints.schema(only.annotation) if only and only.annotation else {}
    is_object = schema.get("type") == "object"
    vague = is_object and not schema.get("additionalProperties")
    if not (forced or vague or (suggestive and (is_object or not schema))):
        return None
    if only and not any(getattr(node, "id", None) == only.arg for node in full_ast().walk(entry)):
        return {"type": "object", "properties": {}}
    subject = f"`{only.arg}`" if only else "its argument"
    raise Unknown(f"nothing says which keys {subject} has, as a TypedDict would")


def by_keyword(entry: Any, hints: Hints) -> dict[str, Any]:
    docs = documented(docstring_of(entry))
    if entry.args.vararg and not parameters(entry.args):
        raise Unknown(f"`*{entry.args.vararg.arg}` names no argument")
    properties = {}
    required = []
    for parameter, default in parameters(entry.args):
        kind, description = docs.get(parameter.arg, ("", ""))
        try:
            schema = of_parameter(parameter.annotation, default, kind, hints)
        except Unknown as error:
            raise Unknown(f"for `{parameter.arg}`, {error}") from None
        if description:
            schema.setdefault("description", description)
        properties[parameter.arg] = schema
        if default is None:
            required.append(parameter.arg)
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    if required:
        schema["required"] = required
    return with_rest(schema, entry.args.kwarg, hints) if entry.args.kwarg else schema


def with_rest(schema: dict[str, Any], rest: _ast.arg, hints: Hints) -> dict[str, Any]:
    hint = rest.annotation
    if isinstance(hint, _ast.Subscript) and hints.name_of(hint.value) == "Unpack":
        more = hints.inlined(hints.schema(hint.slice))
        properties = {**schema["properties"], **more.get("properties", {})}
        required = schema.get("required", []) + more.get("required", [])
        return {**schema, "properties": properties, "required": required}
    if not schema["properties"] and not hint:
        raise Unknown(f"nothing says which keys `**{rest.arg}` has")
    return {**schema, "additionalProperties": (hint and hints.schema(hint)) or True}


def of_parameter(hint: Any, default: Any, documented_type: str, hints: Hints) -> dict[str, Any]:
    try:
        values = [] if default is None else [literal(hints.resolved(default))]
    except Unknown:
        if hints.name_of(getattr(default, "func", None)).endswith(("Field", "Option", "Argument")):
            raise Unknown(f"its default is {shown(default)}, not a value") from None
        values = []
    if hint or documented_type:
        schema = hints.schema(hint or _ast.Constant(documented_type))
    elif values and values[0] is not None:
        schema = schema_of_value(values[0])
    else:
        raise Unknown("there is no type hint")
    if values == [None]:
        schema = hints.union([schema, {"type": "null"}])
    return {**schema, "default": values[0]} if values else dict(schema)
