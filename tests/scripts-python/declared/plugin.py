"""Has no plugin.toml."""

import re
from dataclasses import dataclass

from sideroom import Deny, Verdict, before_tool, command, files, manifest, setting, tool
from sideroom.tools import ToolUse

manifest(files={"read": ["docs/**"]}, read_only_tools=["count"])
manifest(settings={"word": {"default": "tea"}}, commands=[{"name": "word", "usage": "NOTHING"}])

REMOVAL = re.compile(r"\brm (?P<path>\S+)", re.IGNORECASE)


@dataclass
class Count:
    words: int


@tool
def count(path: str) -> Count:
    """Count the words of a file.

    Args:
        path: Relative to the workspace.
    """
    return Count(len(files.read_text(path).split()))


@command
def word(_: str) -> str:
    """Shows the word."""
    return setting("word", str)


@before_tool("bash")
def guard(use: ToolUse) -> Verdict:
    found = REMOVAL.search(use.arguments["command"])
    return Deny(f"Keep {found['path']}.") if found else None
