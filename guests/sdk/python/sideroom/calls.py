"""The circumstances of the call that the plugin is answering."""

from dataclasses import dataclass
from typing import Literal

from wit_world.imports import calls as host

from ._names import name_of
from .failure import Invalid


@dataclass(frozen=True)
class Call:
    """The session, its running turn and its workspace are `None` where there is no such thing."""

    session_id: str | None
    run_id: str | None
    workspace: str | None
    is_ephemeral: bool
    locale: str
    caller: Literal["user", "model", "plugin", "host", "other"]
    calling_plugin: str | None

    def speaks(self, language: str) -> bool:
        """Whether the user's language is this one, such as `zh`, in any of its regional forms."""
        return self.locale.partition("-")[0] == language


_lent: host.Call | None = None


def current_call() -> Call:
    """An instance answers one call at a time, so any function can ask."""
    if _lent is None:
        raise RuntimeError("there is no call at the top level; move this into a function")
    caller = _lent.caller()
    return Call(
        _lent.session_id(),
        _lent.run_id(),
        _lent.workspace(),
        _lent.is_ephemeral(),
        _lent.locale(),
        name_of(caller),
        caller.value if isinstance(caller, host.Caller_Plugin) else None,
    )


def lend(call: host.Call | None) -> None:
    global _lent
    _lent = call


def calling_session() -> str:
    return _needed(current_call().session_id)


def calling_workspace() -> str:
    return _needed(current_call().workspace)


def _needed(value: str | None) -> str:
    if value is None:
        raise Invalid("this call is made for no session; name a session or a workspace")
    return value
