"""The session's tools. Calling one needs the permission `call-tools`."""

from dataclasses import dataclass
from typing import Any

from wit_world.imports import tools as host

from ._codec import to_json
from .failure import refusable


@dataclass(frozen=True)
class ToolUse:
    """A call, as a hook sees it."""

    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Output:
    """What the model is shown of a call."""

    text: str
    is_error: bool = False


@refusable
def call(name: str, /, **arguments: object) -> Output:
    """Calls a tool as the model would, under the session's posture."""
    output = host.call_tool(name, to_json(arguments))
    return Output(output.text, output.is_error)
