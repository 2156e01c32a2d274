"""What the plugin claims and asks for: by what it registers and declares, or by its plugin.toml."""

import inspect
from typing import Any, cast

from ._codec import from_json, to_json
from ._generated.claims import CLAIMS
from ._registry import find, names, spell
from ._tool import Tool

type Keys = dict[str, Any]

_declarations: list[Keys] = []


def manifest(**keys: object) -> None:
    """Declares what a script without a plugin.toml asks for, with the keys of one.

    A keyword has `_` for `-`. The hooks, and the permissions that they need, follow from what is
    decorated. Several calls add up.

        manifest(permissions=["notices"], files={"read": ["docs/**"]})
    """
    spelled = {key.replace("_", "-"): value for key, value in keys.items() if value is not None}
    permissions = spelled.get("permissions", [])
    if not isinstance(permissions, list | tuple):
        raise TypeError(f"`permissions` is {permissions!r}; make it a list of names")
    _declarations.append(from_json(to_json(spelled)))


def describe(entry: str, written: str | None) -> Keys:
    """The whole manifest. `written` is the plugin.toml, as JSON.

    Raises if it claims more or less than was registered: a guard that it forgot would never run.
    """
    if written is not None and _declarations:
        raise ValueError("it has a plugin.toml and calls manifest(); keep one of the two")
    keys = _registered()
    for declaration in _declarations:
        _merge(keys, declaration)
    claims, place = (keys, "manifest()") if written is None else (from_json(written), "plugin.toml")
    if faults := _disagreements(entry, claims, place):
        raise ValueError("\n".join(faults))
    if written is None and not any(names(decorator) for decorator, *_ in CLAIMS):
        raise ValueError("it registers nothing; decorate a function, as with @tool or @before_tool")
    return keys


def _registered() -> Keys:
    keys: Keys = {}
    for decorator, _, kind, key, permission in CLAIMS:
        if not (written := names(decorator)):
            continue
        _merge(keys, {"permissions": [permission] if permission else []})
        if kind == "flag":
            keys[key] = True
        elif kind == "names":
            keys[key] = written
        elif kind == "tables":
            keys[key] = [{"name": name} for name in written]
    for command in keys.get("commands", []):
        if summary := _summary(find("command", command["name"])):
            command["description"] = summary
    for name in names("tool"):
        tool = cast(Tool, find("tool", name))
        about = {"description": tool.description, "schema": tool.parameters.schema}
        keys.setdefault("tool", {})[name] = about
    return keys


def _summary(function: object) -> str:
    """The first paragraph of a docstring. An object such as a `partial` has only its class's."""
    docstring = function.__doc__ if inspect.isroutine(function) else None
    return " ".join((docstring or "").strip().partition("\n\n")[0].split())


def _disagreements(entry: str, keys: Keys, place: str) -> list[str]:
    faults = []
    for decorator, claim, kind, key, _ in CLAIMS:
        written, claimed = names(decorator), _claimed(keys, kind, key)
        faults += [
            f"{entry} has {spell(decorator, name)}; claim it by {claim} in {place}"
            for name in written
            if name not in claimed
        ]
        faults += [
            f"{place} has {claim}; write {spell(decorator, name)}, or remove that claim"
            for name in claimed
            if name not in written
        ]
    return faults


def _claimed(keys: Keys, kind: str, key: str) -> list[Any]:
    """The names that need a function. A hook that has only one function has the empty name."""
    if kind == "permission":
        return [""] if key in keys.get("permissions", []) else []
    value = keys.get(key) or []
    values = value if isinstance(value, list) else [value]
    if kind in ("names", "tables"):
        return [_name(item) for item in values]
    return [""] if values else []


def _name(item: Any) -> Any:
    return item.get("name", item) if isinstance(item, dict) else item


def _merge(into: Keys, keys: Keys) -> None:
    """Lists are joined, and in them tables of one name."""
    for key, value in keys.items():
        old = into.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            _merge(old, value)
        elif isinstance(old, list) and isinstance(value, list):
            for item in value:
                same = next((it for it in old if _name(it) == _name(item)), None)
                if isinstance(same, dict) and isinstance(item, dict):
                    _merge(same, item)
                elif same != item:
                    old.append(item)
        else:
            into[key] = value
