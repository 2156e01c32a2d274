"""Write a Sideroom plugin: decorate functions in plugin.py, and claim them in plugin.toml.

from sideroom import command

@command
def greet(arguments: str) -> str:
    return f"Hello, {arguments}!"
"""

from . import (
    events,
    exec,
    files,
    http,
    journal,
    messages,
    model,
    notices,
    sessions,
    timers,
    tools,
    ui,
    view,
    workspaces,
)
from .calls import Call, current_call
from .config import setting
from .failure import Conflict, Denied, Failure, Invalid, NotFound, TimedOut, TooLarge, TooMany
from .hooks import (
    Amendment,
    Answer,
    Ask,
    Deny,
    Rewrite,
    Root,
    Section,
    Verdict,
    action,
    after_tool,
    before_tool,
    command,
    compactor,
    model_provider,
    on_event,
    prompt_sections,
    remote,
    render,
    roots,
    tool,
)
from .log import log
from .storage import Scope, Stored

__all__ = [
    "Amendment",
    "Answer",
    "Ask",
    "Call",
    "Conflict",
    "Denied",
    "Deny",
    "Failure",
    "Invalid",
    "NotFound",
    "Rewrite",
    "Root",
    "Scope",
    "Section",
    "Stored",
    "TimedOut",
    "TooLarge",
    "TooMany",
    "Verdict",
    "action",
    "after_tool",
    "before_tool",
    "command",
    "compactor",
    "current_call",
    "events",
    "exec",
    "files",
    "http",
    "journal",
    "log",
    "messages",
    "model",
    "model_provider",
    "notices",
    "on_event",
    "prompt_sections",
    "remote",
    "render",
    "roots",
    "sessions",
    "setting",
    "timers",
    "tool",
    "tools",
    "ui",
    "view",
    "workspaces",
]
