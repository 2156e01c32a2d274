"""Views are data: `@render` returns slots, and `@action` answers what the user does in them."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ._codec import codec

type Tone = Literal["normal", "muted", "primary", "warning", "danger"]


@dataclass(frozen=True)
class Place:
    """A screen of one client. `state` is what the plugin last had it remember there."""

    name: str
    workspace: str
    state: str


@dataclass(frozen=True)
class Action:
    """Names an `@action`, and what it applies to."""

    name: str
    target: str | None = None


@dataclass(frozen=True)
class Anchor:
    """Finds a passage again."""

    exact: str
    message_id: str | None = None
    prefix: str | None = None
    suffix: str | None = None
    occurrence: int | None = None
    start_offset: int | None = None


class Node:
    """What a panel holds."""


@dataclass(frozen=True)
class Text(Node):
    text: str
    tone: Tone = "normal"


@dataclass(frozen=True)
class Markdown(Node):
    """Drawn like a model's answer: no HTML and no images."""

    text: str


@dataclass(frozen=True)
class Badge(Node):
    text: str
    tone: Tone = "normal"


@dataclass(frozen=True)
class Quote(Node):
    """A passage of the session. Choosing it scrolls there."""

    anchor: Anchor


@dataclass(frozen=True)
class Button(Node):
    """`confirm` is a question that the user must say yes to first."""

    label: str
    action: Action
    tone: Tone = "normal"
    confirm: str | None = None


@dataclass(frozen=True)
class Row(Node):
    """Its children, side by side."""

    children: Sequence[Node]


@dataclass(frozen=True)
class List(Node):
    """Its children, one below the other."""

    children: Sequence[Node]


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Literal["text", "checkbox", "folder"] = "text"


@dataclass(frozen=True)
class Form(Node):
    """`submit` labels its button. The action gets the `values` of the fields."""

    fields: Sequence[Field]
    submit: str
    action: Action


@dataclass(frozen=True)
class Conversation(Node):
    """A session's messages, live, with a composer whose each `message` goes to `send`."""

    session: str | None
    draft: str
    placeholder: str
    send: Action
    model_picker: bool = False


class Slot:
    """Where on the screen a plugin appears."""


@dataclass(frozen=True)
class Panel(Slot):
    """A tab beside the conversation."""

    id: str
    title: str
    children: Sequence[Node]


@dataclass(frozen=True)
class HeaderAction(Slot):
    """A button in the header that shows the panel with this id."""

    label: str
    panel: str
    badge: str | None = None


@dataclass(frozen=True)
class SelectionAction(Slot):
    """Offered for selected text. The action gets the `selection`."""

    label: str
    action: Action


@dataclass(frozen=True)
class TextMark(Slot):
    """Highlights a passage."""

    anchor: Anchor
    label: str
    action: Action


@dataclass(frozen=True)
class Composed:
    """`steer` asks for it to enter the running turn, rather than the queue."""

    text: str
    steer: bool


@dataclass(frozen=True)
class Interaction:
    """An action, with what the user gave it in a form, a selection or a composer."""

    action: Action
    values: dict[str, Any] = dataclasses.field(default_factory=dict)
    selection: Anchor | None = None
    message: Composed | None = None


@dataclass(frozen=True)
class Reaction:
    """What the client should do. It renders the place again in any case."""

    state: str | None = None
    show_panel: str | None = None
    open_session: str | None = None
    toast: str | None = None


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
    if isinstance(value, Node | Slot):
        wire["type"] = _respell(type(value).__name__, "-")
    return wire


_INTERACTION = codec(Interaction)


def read_interaction(wire: dict[str, Any]) -> Interaction:
    if anchor := wire.get("selection"):
        wire["selection"] = {_respell(name, "_"): item for name, item in anchor.items()}
    interaction: Interaction = _INTERACTION.read(wire, "")
    return interaction
