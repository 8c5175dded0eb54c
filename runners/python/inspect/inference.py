"""Infers a schema from a signature, and refuses whatever is not certain."""

import ast

from .classes import ClassHints
from .docstrings import read_parameters
from .errors import ASK_FOR_SCHEMA, InvalidSource, NotInferable, quote
from .hints import Hints, Schema
from .parameters import Function, docstring_of, named_parameters, sole_parameter

# A sole parameter with one of these names is meant to take all the arguments.
OBJECT_NAMES = {"args", "arguments", "params", "parameters", "kwargs", "input", "inputs", "payload"}
KEEPS_SIGNATURE = {"functools.cache", "functools.lru_cache", "typing.no_type_check"}


def infer_schema(
    name: str, entry: Function, tree: ast.Module, style: str | None
) -> tuple[str, Schema]:
    """Returns the call style and the schema."""
    hints = ClassHints(tree)
    try:
        for decorator in getattr(entry, "decorator_list", ()):
            maker = hints.name_of(getattr(decorator, "func", decorator))
            if maker not in KEEPS_SIGNATURE and not hints.is_mcp_decorator(decorator):
                raise NotInferable(f"@{quote(decorator)} may change its parameters")
        whole = None if style == "keywords" else infer_object(entry, hints, style == "object")
        schema = infer_keywords(entry, hints) if whole is None else whole
    except NotInferable as error:
        raise InvalidSource(
            f"The schema of {name} cannot be inferred: {error}. {ASK_FOR_SCHEMA}, or give each "
            "argument a parameter with a type hint, as in "
            f"`def {name}(text: str, limit: int = 10):`."
        ) from None
    return "keywords" if whole is None else "object", hints.with_definitions(schema)


def infer_object(entry: Function, hints: Hints, forced: bool) -> Schema | None:
    """Returns the schema if the one parameter stands for all the arguments."""
    only = sole_parameter(entry)
    if only and only.annotation and hints.is_typed_dict(only.annotation):
        return hints.inline(hints.schema(only.annotation))
    suggestive = only and (only.arg in OBJECT_NAMES or only.arg.startswith("_"))
    if not forced and not only:
        return None
    schema = hints.schema(only.annotation) if only and only.annotation else {}
    is_object = schema.get("type") == "object"
    vague = is_object and not schema.get("additionalProperties")
    if not (forced or vague or (suggestive and (is_object or not schema))):
        return None
    if only and not any(getattr(node, "id", None) == only.arg for node in ast.walk(entry)):
        return {"type": "object", "properties": {}}
    subject = f"`{only.arg}`" if only else "its argument"
    raise NotInferable(f"nothing says which keys {subject} has, as a TypedDict would")


def infer_keywords(entry: Function, hints: ClassHints) -> Schema:
    docs = read_parameters(docstring_of(entry))
    if entry.args.vararg and not named_parameters(entry):
        raise NotInferable(f"`*{entry.args.vararg.arg}` names no argument")
    properties = {}
    required = []
    for parameter, default in named_parameters(entry):
        kind, description = docs.get(parameter.arg, ("", ""))
        try:
            hint = parameter.annotation or (ast.Constant(kind) if kind else None)
            schema, is_required = hints.field(hint, default)
        except NotInferable as error:
            raise NotInferable(f"for `{parameter.arg}`, {error}") from None
        if description:
            schema.setdefault("description", description)
        properties[parameter.arg] = schema
        if is_required:
            required.append(parameter.arg)
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    if required:
        schema["required"] = required
    return add_rest(schema, entry.args.kwarg, hints) if entry.args.kwarg else schema


def add_rest(schema: Schema, rest: ast.arg, hints: Hints) -> Schema:
    hint = rest.annotation
    if isinstance(hint, ast.Subscript) and hints.name_of(hint.value) == "Unpack":
        more = hints.inline(hints.schema(hint.slice))
        properties = {**schema["properties"], **more.get("properties", {})}
        required = schema.get("required", []) + more.get("required", [])
        return {**schema, "properties": properties, "required": required}
    if not schema["properties"] and not hint:
        raise NotInferable(f"nothing says which keys `**{rest.arg}` has")
    return {**schema, "additionalProperties": (hint and hints.schema(hint)) or True}
