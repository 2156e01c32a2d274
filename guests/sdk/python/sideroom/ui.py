"""Speaks to the page and the terminal."""

from wit_world.imports import ui as host

from ._codec import to_json
from .failure import refusable


@refusable
def send_frame(kind: str, data: object) -> None:
    """Sends a frame on the event stream. plugin.toml must claim `kind` under `frames`."""
    host.send_frame(kind, to_json(data))


def invalidate() -> None:
    """Has the plugin's views rendered again."""
    host.invalidate()


def show_panel(panel: str, state: str | None = None) -> None:
    """Brings one of the plugin's panels forward in the calling session."""
    host.show_panel(panel, state)


@refusable
def open_session(id: str) -> None:
    """Takes the user to another session. Works only in a call that they caused."""
    host.open_session(id)


@refusable
def confirm(question: str) -> bool:
    """Waits for a yes or no. With nobody to ask, it is no. A hook or `@render` cannot ask."""
    return host.confirm(question)


@refusable
def choose(question: str, choices: list[str]) -> str | None:
    """Like `confirm`, for one of the choices."""
    return host.choose(question, choices)


@refusable
def input(question: str) -> str | None:
    """Like `confirm`, for a line of text."""
    return host.input(question)
