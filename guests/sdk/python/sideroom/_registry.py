"""The functions that the plugin has decorated, and whether its manifest claims the same."""

from collections.abc import Callable, Sequence
from typing import Any

from ._generated.claims import CLAIMS
from .failure import NotFound

type Handler = Callable[..., Any]

_handlers: dict[tuple[str, str], Handler] = {}


def add(decorator: str, name: str, handler: Handler) -> None:
    if (decorator, name) in _handlers:
        raise ValueError(f"two functions have {_spell(decorator, name)}; keep one")
    _handlers[decorator, name] = handler


def registrar(
    decorator: str,
    names: Sequence[str],
    adapt: Callable[[Handler], Handler] | None = None,
) -> Callable[[Any], Any]:
    """A decorator that adds its function under each of these names."""
    if not names or not all(isinstance(name, str) for name in names):
        raise TypeError(f'say what it is for, as in @{decorator}("name")')

    def register(function: Handler) -> Handler:
        for name in names:
            add(decorator, name, adapt(function) if adapt else function)
        return function

    return register


def names(decorator: str) -> list[str]:
    return [name for kind, name in _handlers if kind == decorator]


def find(decorator: str, *names: str) -> Handler:
    """The handler of the first name that has one."""
    for name in names:
        if handler := _handlers.get((decorator, name)):
            return handler
    raise NotFound(f"this plugin has no function with {_spell(decorator, names[0])}")


def check_claims(manifest: dict[str, Any]) -> None:
    """Raises unless the two agree. Else a guard that the manifest forgot would never run."""
    faults = []
    for decorator, claim, kind, key in CLAIMS:
        written, claimed = names(decorator), _claimed(manifest, kind, key)
        faults += [
            f"plugin.py has {_spell(decorator, name)}; claim it by {claim} in plugin.toml"
            for name in written
            if name not in claimed
        ]
        faults += [
            f"plugin.toml has {claim}; write {_spell(decorator, name)}, or remove that claim"
            for name in claimed
            if name not in written
        ]
    if faults:
        raise ValueError("\n".join(faults))


def _claimed(manifest: dict[str, Any], kind: str, key: str) -> list[str]:
    """The names that need a function. A hook that has only one function has the empty name."""
    match kind:
        case "names":
            return list(manifest.get(key, []))
        case "tables":
            return [table.get("name") for table in manifest.get(key, [])]
        case "permission":
            return [""] if key in manifest.get("permissions", []) else []
        case _:
            return [""] if manifest.get(key) else []


def _spell(decorator: str, name: str) -> str:
    return f'@{decorator}("{name}")' if name else f"@{decorator}"
