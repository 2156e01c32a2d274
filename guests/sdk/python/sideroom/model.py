"""Asks a model, with the permission `model`; and the types of a `@model_provider`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wit_world.imports import model as host

from .failure import refusable
from .messages import Message, Other, Thinking, ToolCall


@refusable
def complete(prompt: str, *, system: str = "", model: str | None = None) -> str:
    """Returns the text of the calling session's model, or of `provider/name`."""
    return host.complete(system, prompt, model)


def stream_text(text: str) -> None:
    """For a `@model_provider`: shows the user more of the reply."""
    host.stream_text(text)


@dataclass(frozen=True)
class Tool:
    """A tool that the model may call."""

    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Request:
    """One step of a turn. `model` comes without its provider."""

    model: str
    system: str
    tools: list[Tool]
    messages: list[Message]
    effort: str | None


type Spoken = str | Thinking | ToolCall | Other
"""`Other({"type": "signature", "signature": TEXT})` signs the thinking before it."""


@dataclass(frozen=True)
class Reply:
    """What the model said. None of the calls of a reply that `is_cut_off` is run."""

    parts: Sequence[Spoken]
    input_tokens: int = 0
    output_tokens: int = 0
    is_cut_off: bool = False
    cached_tokens: int = 0
    cache_written_tokens: int = 0
