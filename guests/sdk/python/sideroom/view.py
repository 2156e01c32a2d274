"""Views are data: `@render` returns slots, and `@action` answers what the user does in them."""

import dataclasses
import re
from typing import Any

from ._codec import codec
from ._generated.view import *  # noqa: F403
from ._generated.view import Interaction as Interaction
from ._generated.view import _Tagged


@dataclasses.dataclass(frozen=True)
class Place:
    """A screen of one client. `state` is what the plugin last had it remember there."""

    name: str
    workspace: str
    state: str


def _respell(name: str, separator: str) -> str:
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
        wire["type"] = _respell(type(value).__name__, "-")
    return wire


_INTERACTION = codec(Interaction)


def read_interaction(wire: dict[str, Any]) -> Interaction:
    if anchor := wire.get("selection"):
        wire["selection"] = {_respell(name, "_"): item for name, item in anchor.items()}
    interaction: Interaction = _INTERACTION.read(wire, "")
    return interaction
