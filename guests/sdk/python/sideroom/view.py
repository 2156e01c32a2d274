"""Views are data: `@render` returns slots, and `@action` answers what the user does in them."""

import dataclasses
from typing import Any

from ._codec import codec, respell
from ._codec import to_wire as to_wire
from ._generated.view import *  # noqa: F403
from ._generated.view import Interaction as Interaction


@dataclasses.dataclass(frozen=True)
class Place:
    """A screen of one client. `state` is what the plugin last had it remember there."""

    name: str
    workspace: str
    state: str


_INTERACTION = codec(Interaction)


def read_interaction(wire: dict[str, Any]) -> Interaction:
    if anchor := wire.get("selection"):
        wire["selection"] = {respell(name, "_"): item for name, item in anchor.items()}
    interaction: Interaction = _INTERACTION.read(wire, "")
    return interaction
