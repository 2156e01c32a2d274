"""Between annotated types and JSON: a `Codec` has a type's schema and reads its values."""

import dataclasses
import inspect
import json
import re
import typing
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Annotated, Any, Literal, NotRequired, Required, get_args, get_origin

from ._generated.view import _Tagged
from .failure import Invalid

type Schema = dict[str, Any]

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


@dataclasses.dataclass(frozen=True)
class Codec:
    schema: Schema
    read: Callable[[Any, str], Any]
    """Takes parsed JSON, and what to call it if it is `Invalid`."""


@dataclasses.dataclass(frozen=True)
class Member:
    hint: Any
    is_required: bool
    default: Any = None


def to_json(value: object) -> str:
    # Escapes would keep half of a surrogate pair, which the host's reader refuses.
    text = json.dumps(
        value, default=_plain, allow_nan=False, ensure_ascii=False, separators=(",", ":")
    )
    return well_formed(text)


def well_formed(text: str) -> str:
    """A lone surrogate cannot be passed to the host."""
    return text.encode(errors="replace").decode()


def from_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise Invalid(f"this is not JSON: {error}") from None


def respell(name: str, separator: str) -> str:
    return re.sub(r"\B(?=[A-Z])", separator, name).lower()


def to_wire(value: object) -> object:
    """The host spells a field in camel case, and tells nodes and slots apart by their `type`."""
    if isinstance(value, list | tuple):
        return [to_wire(item) for item in value]
    if not dataclasses.is_dataclass(value):
        return value
    wire = {
        re.sub(r"_(.)", lambda found: found[1].upper(), name): to_wire(item)
        for name, item in vars(value).items()
    }
    if isinstance(value, _Tagged):
        wire["type"] = respell(type(value).__name__, "-")
    return wire


def _plain(value: object) -> object:
    if isinstance(value, _Tagged):
        return to_wire(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Enum):
        return value.value
    raise TypeError(f"{type(value).__name__} has no JSON form; use a dataclass, list or dict")


def codec(hint: Any, outer: tuple[type, ...] = ()) -> Codec:
    """`outer` has the classes that `hint` is a field of."""
    origin, parameters = get_origin(hint) or hint, get_args(hint)
    if hint in (Any, object):
        return Codec({}, lambda value, _: value)
    if isinstance(hint, typing.TypeAliasType):
        return codec(hint.__value__, outer)
    if origin in (Annotated, Required, NotRequired):
        inner = codec(parameters[0], outer)
        notes = " ".join(note for note in parameters[1:] if isinstance(note, str))
        return Codec(inner.schema | ({"description": notes} if notes else {}), inner.read)
    if origin in _SCALARS:
        return _scalar(origin)
    if origin is Literal:
        return _choice([(value, value) for value in parameters])
    if origin is typing.Union:
        return _union([codec(option, outer) for option in parameters])
    if origin in (list, Sequence):
        return _array(codec(parameters[0] if parameters else Any, outer))
    if origin in (dict, Mapping) and parameters[:1] in ((), (str,)):
        return _mapping(codec(parameters[1] if parameters else Any, outer))
    if isinstance(hint, type) and issubclass(hint, Enum):
        return _choice([(case.value, case) for case in hint])
    if hint in outer:
        return Codec({"type": "object"}, lambda value, where: codec(hint).read(value, where))
    if dataclasses.is_dataclass(hint) or typing.is_typeddict(hint):
        return _class(hint, outer)
    raise TypeError(
        f"{hint!r} has no JSON form; use str, int, float, bool, None, Literal, an Enum, a union, "
        "list, dict[str, ...], a dataclass or a TypedDict"
    )


def parameters_of(function: Callable[..., Any]) -> Codec:
    """Reads an object into the keyword arguments of a function or a class."""
    members, keeps_rest = _members(function)
    return _record(members, (), keeps_rest=keeps_rest)


def _members(function: Callable[..., Any]) -> tuple[dict[str, Member], bool]:
    hints = typing.get_type_hints(function, include_extras=True)
    members, keeps_rest = {}, False
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            keeps_rest = True
        elif name in hints and parameter.kind >= parameter.POSITIONAL_OR_KEYWORD:
            is_required = parameter.default is parameter.empty
            members[name] = Member(hints[name], is_required, parameter.default)
        else:
            raise TypeError(f"make `{name}` of {function.__name__} a keyword with a type")
    return members, keeps_rest


def _class(hint: Any, outer: tuple[type, ...]) -> Codec:
    if typing.is_typeddict(hint):
        hints = typing.get_type_hints(hint, include_extras=True)
        members = {name: Member(hints[name], name in hint.__required_keys__) for name in hints}
    else:
        members, _ = _members(hint)
    fields = _record(members, (*outer, hint))
    return Codec(fields.schema, lambda value, where: hint(**fields.read(value, where)))


def _record(
    members: dict[str, Member], outer: tuple[type, ...], *, keeps_rest: bool = False
) -> Codec:
    codecs = {name: codec(member.hint, outer) for name, member in members.items()}
    required = [name for name, member in members.items() if member.is_required]

    def read(value: Any, where: str) -> dict[str, Any]:
        _expect(isinstance(value, dict), where, "an object")
        prefix = f"{where}." if where else ""
        for name in required:
            if name not in value:
                raise Invalid(f"`{prefix}{name}` is missing")
        known = {
            name: codecs[name].read(value[name], prefix + name) for name in codecs if name in value
        }
        return value | known if keeps_rest else known

    properties = {name: codecs[name].schema | _default(members[name]) for name in members}
    return Codec({"type": "object", "properties": properties, "required": required}, read)


def _default(member: Member) -> Schema:
    is_simple = isinstance(member.default, str | int | float | Enum)
    return {"default": member.default} if is_simple else {}


def _scalar(kind: type) -> Codec:
    def read(value: Any, where: str) -> Any:
        # JSON has one kind of number: 2 and 2.0 are the same.
        is_whole = type(value) is int or (type(value) is float and value.is_integer())
        if kind in (int, float) and is_whole:
            return kind(value)
        _expect(type(value) is kind, where, f"of type {_SCALARS[kind]}")
        return value

    return Codec({"type": _SCALARS[kind]}, read)


def _choice(cases: list[tuple[Any, Any]]) -> Codec:
    spellings = [spelling for spelling, _ in cases]

    def read(value: Any, where: str) -> Any:
        _expect(value in spellings, where, f"one of {to_json(spellings)}")
        return cases[spellings.index(value)][1]

    kinds = {_SCALARS[type(spelling)] for spelling in spellings}
    return Codec({"enum": spellings} | ({"type": kinds.pop()} if len(kinds) == 1 else {}), read)


def _union(options: list[Codec]) -> Codec:
    def read(value: Any, where: str) -> Any:
        reasons = []
        for option in options:
            try:
                return option.read(value, where)
            except Invalid as reason:
                reasons.append(str(reason))
        raise Invalid(", or ".join(reasons))

    return Codec({"anyOf": [option.schema for option in options]}, read)


def _array(item: Codec) -> Codec:
    def read(value: Any, where: str) -> list[Any]:
        _expect(isinstance(value, list), where, "an array")
        return [item.read(each, f"{where}[{index}]") for index, each in enumerate(value)]

    return Codec({"type": "array", "items": item.schema}, read)


def _mapping(item: Codec) -> Codec:
    def read(value: Any, where: str) -> dict[str, Any]:
        _expect(isinstance(value, dict), where, "an object")
        return {key: item.read(each, f"{where}.{key}") for key, each in value.items()}

    return Codec({"type": "object", "additionalProperties": item.schema}, read)


def _expect(holds: bool, where: str, wanted: str) -> None:
    if not holds:
        raise Invalid(f"{f'`{where}`' if where else 'the value'} must be {wanted}")
