"""Results of compilation, which the host keeps from one instance and one save to the next."""

import marshal
from collections.abc import Callable
from typing import Any, cast

from wit_world.imports import script

# Each value is marshalled on its own, so one that a save has made stale is never unpacked.
_recalled: dict[object, bytes] = {}
_used: dict[object, Any] = {}
_is_open = False


def recall() -> None:
    global _is_open
    if not _is_open and (kept := script.recall()):
        _recalled.update(marshal.loads(kept))
    _is_open = True


def remembered[T](key: object, make: Callable[[], T]) -> T:
    """`key` must hold all that the value depends on, and `marshal` must take both."""
    if key in _used:
        return cast(T, _used[key])
    value = cast(T, marshal.loads(_recalled[key])) if key in _recalled else make()
    if _is_open:
        _used[key] = value
    return value


def keep() -> None:
    """Ends the start. What it did not use is dropped, so saves do not pile up."""
    global _is_open
    if not _used.keys() <= _recalled.keys():
        packed = {key: _recalled.get(key) or marshal.dumps(value) for key, value in _used.items()}
        script.keep(marshal.dumps(packed))
    _is_open = False
