"""Keys and values that only this plugin sees. A global lasts only as long as its instance."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, cast

from wit_world.imports import storage as host

from ._codec import codec, from_json, to_json
from .calls import calling_session, calling_workspace
from .failure import Failure, Invalid, refusable


@dataclass(frozen=True)
class Scope:
    """What keys belong to, and so how long they last. Its values are bytes; see `Stored`."""

    _resolve: Callable[[], host.Scope]

    @classmethod
    def memory(cls) -> Self:
        """This process. It outlasts traps and reloads."""
        return cls(host.Scope_Memory)

    @classmethod
    def session(cls, id: str | None = None) -> Self:
        """A session: by default, that of whichever call uses the scope."""
        return cls(lambda: host.Scope_Session(calling_session() if id is None else id))

    @classmethod
    def workspace(cls, path: str | None = None) -> Self:
        """A workspace: by default, that of whichever call uses the scope."""
        return cls(lambda: host.Scope_Workspace(calling_workspace() if path is None else path))

    @classmethod
    def everywhere(cls) -> Self:
        """The user's whole installation."""
        return cls(host.Scope_Everywhere)

    @refusable
    def get(self, key: str) -> bytes | None:
        return host.get(self._resolve(), key)

    @refusable
    def set(self, key: str, value: bytes | None) -> None:
        """`None` deletes the key."""
        host.set(self._resolve(), key, value)

    @refusable
    def compare_and_swap(self, key: str, expected: bytes | None, value: bytes | None) -> bool:
        """Like `set`, but only if the value is now `expected`; says whether it was."""
        return host.compare_and_swap(self._resolve(), key, expected, value)

    @refusable
    def keys(self, prefix: str = "") -> list[str]:
        return host.keys(self._resolve(), prefix)


class Stored[T]:
    """One key, kept as JSON: `Stored(Scope.session(), "notes", list[Note], [])`."""

    def __init__(self, scope: Scope, key: str, kind: type[T], default: T) -> None:
        self._scope, self._key, self._codec = scope, key, codec(kind)
        self._default = to_json(default).encode()

    def get(self) -> T:
        return self._decode(self._scope.get(self._key))

    def set(self, value: T) -> None:
        self._scope.set(self._key, self._encode(value))

    def delete(self) -> None:
        self._scope.set(self._key, None)

    def update(self, change: Callable[[T], T]) -> T:
        """Stores and returns what `change` gives. It runs again if another call came between."""
        while True:
            old = self._scope.get(self._key)
            value = change(self._decode(old))
            new = self._encode(value)
            if new == old or self._scope.compare_and_swap(self._key, old, new):
                return value

    def _encode(self, value: T) -> bytes:
        stored = to_json(value).encode()
        # Refuses what could not be read back, such as the `None` of a forgotten `return`.
        try:
            self._codec.read(from_json(stored), self._key)
        except Invalid as reason:
            raise TypeError(f"this cannot be stored: {reason}") from None
        return stored

    def _decode(self, stored: bytes | None) -> T:
        try:
            value = from_json(self._default if stored is None else stored)
            return cast(T, self._codec.read(value, self._key))
        except Invalid as reason:
            raise Failure(f"the stored `{self._key}` does not fit its type: {reason}") from None
