"""Tells the model or the user something. Needs the permission `notices`.

A notice is for the calling session, unless it names a `session` or a `workspace`.
"""

from wit_world.imports import notices as host
from wit_world.imports import types

from ._names import member
from .calls import calling_session
from .failure import refusable
from .log import Level


@refusable
def tell_model(
    text: str, *, key: str | None = None, session: str | None = None, workspace: str | None = None
) -> None:
    """The model reads it before its next step. It replaces a pending notice of the same `key`."""
    host.tell_model(_audience(session, workspace), key, text)


@refusable
def tell_user(
    text: str, level: Level = "info", *, session: str | None = None, workspace: str | None = None
) -> None:
    """Shown to whoever is watching, and not stored."""
    host.tell_user(_audience(session, workspace), member(types.Level, level), text)


def _audience(session: str | None, workspace: str | None) -> host.Audience:
    if workspace is None:
        return host.Audience_Session(calling_session() if session is None else session)
    if session is not None:
        raise TypeError("name a session or a workspace, not both")
    return host.Audience_Workspace(workspace)
