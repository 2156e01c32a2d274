"""What a transcript is made of."""

from dataclasses import dataclass
from typing import Any, Literal

from wit_world.imports import sessions as host

from ._codec import from_json
from ._names import name_of
from ._records import File, Image, ToolCall, ToolResult

__all__ = ["File", "Image", "Message", "Other", "Part", "Thinking", "ToolCall", "ToolResult"]


@dataclass(frozen=True)
class Thinking:
    """The model's reasoning, where its provider shows it."""

    text: str


@dataclass(frozen=True)
class Other:
    """A kind of part that is newer than this SDK."""

    data: dict[str, Any]


type Part = str | Image | File | Thinking | ToolCall | ToolResult | Other


@dataclass(frozen=True)
class Message:
    """An `inherited` one comes from the parent, before the fork's cut."""

    id: str
    role: Literal["user", "assistant", "tool", "notice", "other"]
    parts: list[Part]
    inherited: bool

    @property
    def text(self) -> str:
        """Its prose and tool results, without thinking or calls."""
        spoken = (part for part in self.parts if isinstance(part, str | ToolResult))
        return "".join(part if isinstance(part, str) else part.text for part in spoken)


def lift_message(message: host.Message) -> Message:
    parts = [_lift_part(part) for part in message.parts]
    return Message(message.id, name_of(message.role), parts, message.inherited)


def _lift_part(part: host.Part) -> Part:
    match part:
        case host.Part_Thinking(text):
            return Thinking(text)
        case host.Part_Other(data):
            return Other(from_json(data))
        case _:
            return part.value
