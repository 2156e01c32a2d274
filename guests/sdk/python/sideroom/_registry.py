"""The functions that the plugin has decorated, and whether its manifest claims the same."""

from collections.abc import Callable
from typing import Any

from .failure import NotFound

type Handler = Callable[..., Any]

_handlers: dict[tuple[str, str], Handler] = {}


def add(decorator: str, name: str, handler: Handler) -> None:
    if (decorator, name) in _handlers:
        raise ValueError(f"two functions have {_spell(decorator, name)}; keep one")
    _handlers[decorator, name] = handler


def names(decorator: str) -> list[str]:
    return [name for kind, name in _handlers if kind == decorator]


def find(decorator: str, *names: str) -> Handler:
    """The handler of the first name that has one."""
    for name in names:
        if handler := _handlers.get((decorator, name)):
            return handler
    raise NotFound(f"this plugin has no function with {_spell(decorator, names[0])}")


def check_claims(manifest: dict[str, Any]) -> None:
    """Without this, a guard that the manifest forgot would never run, and nobody would know."""

    def granted(permission: str) -> list[str]:
        return [""] if permission in manifest.get("permissions", []) else []

    claims = {
        "tool": ("`tools`", manifest.get("tools", [])),
        "command": ("`[[commands]]`", [it.get("name") for it in manifest.get("commands", [])]),
        "remote": ("`[[remotes]]`", [it.get("name") for it in manifest.get("remotes", [])]),
        "before_tool": ("`before-tool`", manifest.get("before-tool", [])),
        "after_tool": ("`after-tool`", manifest.get("after-tool", [])),
        "on_event": ("`events`", manifest.get("events", [])),
        "render": ("`views`", manifest.get("views", [])),
        "model_provider": ("`models`", [""] if manifest.get("models") else []),
        "prompt_sections": ("the permission `prompt`", granted("prompt")),
        "roots": ("the permission `roots`", granted("roots")),
        "compactor": ("the permission `compaction`", granted("compaction")),
    }
    faults = []
    for decorator, (claim, claimed) in claims.items():
        written = names(decorator)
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


def _spell(decorator: str, name: str) -> str:
    return f'@{decorator}("{name}")' if name else f"@{decorator}"
