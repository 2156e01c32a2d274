"""The host's records that a plugin sees as they are.

Only the engine has the bindings, so an editor is shown twins with the same fields.
"""

import sys
from dataclasses import dataclass

__all__ = ["File", "Finished", "Image", "Info", "Remark", "ToolCall", "ToolResult", "Waiting"]

if sys.platform == "wasi":
    from wit_world.imports.exec import Finished
    from wit_world.imports.files import Info
    from wit_world.imports.journal import Remark
    from wit_world.imports.sessions import File, Image, ToolCall, ToolResult, Waiting
else:

    @dataclass
    class Finished:
        """What came of a program."""

        status: int
        stdout: bytes
        stderr: bytes

    @dataclass
    class Info:
        """What is known of a file or a folder without opening it."""

        name: str
        is_folder: bool
        bytes: int
        modified: int

    @dataclass
    class Remark:
        """Something for the user to know about an undo."""

        path: str | None
        text: str

    @dataclass
    class File:
        """A file as it was when the user mentioned it."""

        path: str
        text: str

    @dataclass
    class Image:
        """A picture in a message."""

        media_type: str
        base64: str

    @dataclass
    class ToolCall:
        """The model's request to run a tool."""

        id: str
        name: str
        arguments: str

    @dataclass
    class ToolResult:
        """What came of a tool call."""

        call_id: str
        text: str
        is_error: bool

    @dataclass
    class Waiting:
        """A message that has not been delivered."""

        id: str
        text: str
