"""Decorators that offer a function to the host. A plugin.toml, if any, must claim each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, overload

from . import _registry
from ._codec import from_json, parameters_of
from ._registry import registrar
from ._tool import Tool
from .events import Event
from .model import Reply, Request
from .tools import Output, ToolUse
from .view import Interaction, Place, Reaction, Slot


@dataclass(frozen=True)
class Deny:
    """Refuses the call, and gives the model this reason."""

    reason: str


@dataclass(frozen=True)
class Ask:
    """Runs the call only if the user approves, who is given this reason."""

    reason: str


@dataclass(frozen=True)
class Rewrite:
    """Runs the call with these arguments instead."""

    arguments: dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """Gives this result in the tool's place."""

    text: str
    is_error: bool = False


type Verdict = Deny | Ask | Rewrite | Answer | None


@dataclass(frozen=True)
class Amendment:
    """The model is shown `output` instead of the tool's own, and then `context`."""

    output: Output | None = None
    context: str | None = None


@overload
def tool[F: Callable[..., object]](target: F, /) -> F: ...
@overload
def tool[F: Callable[..., object]](target: str, /) -> Callable[[F], F]: ...
def tool(target: Any, /) -> Any:
    """A tool, named after the function or by `@tool("name")`.

    The annotations give its schema. The docstring describes it, and an `Args:` section its
    parameters. A result that is not text is shown to the model as JSON.
    """
    if isinstance(target, str):
        return registrar("tool", [target], Tool)
    return tool(target.__name__)(target)


@overload
def command[F: Callable[[str], str]](target: F, /) -> F: ...
@overload
def command[F: Callable[[str], str]](target: str, /) -> Callable[[F], F]: ...
def command(target: Any, /) -> Any:
    """A slash command, named after the function, with hyphens, or by `@command("name")`.

    It gets the rest of the line, and returns the text to show the user. The first paragraph of
    its docstring describes it.
    """
    if isinstance(target, str):
        return registrar("command", [target])
    return command(target.__name__.replace("_", "-"))(target)


def remote[F: Callable[..., object]](name: str) -> Callable[[F], F]:
    """The JSON method `namespace/method`. Its parameters are the fields of the body."""

    def adapt(function: _registry.Handler) -> _registry.Handler:
        parameters = parameters_of(function)
        return lambda body: function(**parameters.read(from_json(body), ""))

    return registrar("remote", [name], adapt)


def before_tool[F: Callable[[ToolUse], Verdict]](*tools: str) -> Callable[[F], F]:
    """Judges calls of these tools; `"*"` stands for the rest. `None` is no objection.

    An exception denies the call.
    """
    return registrar("before_tool", tools)


def after_tool[F: Callable[[ToolUse, Output], Amendment | None]](*tools: str) -> Callable[[F], F]:
    """Sees results of these tools before the model does; `"*"` stands for the rest.

    An exception withholds the result, unless the manifest says that the hook only watches.
    """
    return registrar("after_tool", tools)


def on_event[E: Event](kind: type[E]) -> Callable[[Callable[[E], None]], Callable[[E], None]]:
    """Follows one kind of event, such as `events.TurnEnded`. An exception goes to the log."""
    return registrar("on_event", [kind.claim])


def render[F: Callable[[Place], Iterable[Slot]]](*places: str) -> Callable[[F], F]:
    """Draws the plugin's part of these places: `session` or `new-session`."""
    return registrar("render", places)


def action[F: Callable[[Place, Interaction], Reaction | None]](name: str) -> Callable[[F], F]:
    """Answers the `view.Action` of this name. A client can send any target, so check it."""
    return registrar("action", [name])


def model_provider[F: Callable[[Request], Reply]](function: F) -> F:
    """Answers for the manifest's `models`. Raise `TooLarge` when the context is full."""
    _registry.add("model_provider", "", function)
    return function
