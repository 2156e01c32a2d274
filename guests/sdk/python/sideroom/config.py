"""The settings that the manifest declares."""

from typing import cast

from wit_world.imports import config as host

from ._codec import codec, from_json
from .failure import refusable


def setting[T](key: str, kind: type[T]) -> T:
    """The user's value, else the manifest's default: `setting("patterns", list[str])`."""
    return cast(T, codec(kind).read(from_json(refusable(host.get)(key)), key))
