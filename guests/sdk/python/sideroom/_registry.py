"""The functions that the plugin has decorated."""

from collections.abc import Callable, Sequence
from typing import Any

from .failure import NotFound

type Handler = Callable[..., Any]

_handlers: dict[tuple[str, str], Handler] = {}


def add(decorator: str, name: str, handler: Handler) -> None:
    if (decorator, name) in _handlers:
        raise ValueError(f"two functions have {spell(decorator, name)}; keep one")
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
    raise NotFound(f"this plugin has no function with {spell(decorator, names[0])}")


def spell(decorator: str, name: str) -> str:
    return f'@{decorator}("{name}")' if name else f"@{decorator}"
