"""The plugin's log, which `print` and `logging` also write to."""

from typing import Literal

from wit_world.imports import log as host
from wit_world.imports import types

from ._codec import well_formed
from ._names import member

type Level = Literal["info", "warning", "error"]


def log(text: str, level: Level = "info") -> None:
    """Adds a line."""
    host.write(member(types.Level, level), well_formed(text))
