"""The exports that are wrapped by hand."""

from typing import Any, cast

from wit_world.exports import events as wit
from wit_world.exports import tool_hooks
from wit_world.exports.model_provider import Reply
from wit_world.exports.tool_provider import Definition
from wit_world.imports import model as host_model
from wit_world.imports import sessions
from wit_world.imports import tools as host_tools

from . import _registry, events, hooks, messages, model, view
from ._boundary import export, fail, report, trap
from ._codec import from_json, to_json
from ._names import name_of
from ._registry import find
from ._tool import Tool
from ._values import text as _text
from .tools import Output, ToolUse


def _output(output: Output | hooks.Answer) -> host_tools.Output:
    return host_tools.Output(_text(output.text), bool(output.is_error))


class ToolProvider:
    @export(trap)
    @staticmethod
    def list_tools() -> list[Any]:
        tools = {name: cast(Tool, find("tool", name)) for name in _registry.names("tool")}
        return [
            Definition(name, tool.description, to_json(tool.parameters.schema))
            for name, tool in tools.items()
        ]

    @export(fail)
    @staticmethod
    def run_tool(name: str, arguments: str) -> str:
        return _text(find("tool", name)(arguments))


class ToolHooks:
    @export(trap)
    @staticmethod
    def before_tool(name: str, arguments: str) -> object:
        match find("before_tool", name, "*")(ToolUse(name, from_json(arguments))):
            case None:
                return tool_hooks.Verdict_Pass()
            case hooks.Deny(reason):
                return tool_hooks.Verdict_Deny(_text(reason))
            case hooks.Ask(reason):
                return tool_hooks.Verdict_Ask(_text(reason))
            case hooks.Rewrite(rewritten):
                return tool_hooks.Verdict_Rewrite(to_json(rewritten))
            case hooks.Answer() as answer:
                return tool_hooks.Verdict_Answer(_output(answer))
            case other:
                raise TypeError(f"@before_tool gave {other!r}; return a Verdict")

    @export(trap)
    @staticmethod
    def after_tool(name: str, arguments: str, output: host_tools.Output) -> object:
        use, seen = ToolUse(name, from_json(arguments)), Output(output.text, output.is_error)
        change = find("after_tool", name, "*")(use, seen) or hooks.Amendment()
        context = None if change.context is None else _text(change.context)
        amended = None if change.output is None else _output(change.output)
        return tool_hooks.Amendment(amended, context)


class Commands:
    @export(fail)
    @staticmethod
    def run_command(name: str, arguments: str) -> str:
        return _text(find("command", name)(arguments))


class Remotes:
    @export(fail)
    @staticmethod
    def run_remote(name: str, body: str) -> str:
        return to_json(find("remote", name)(body))


class Events:
    @export(report)
    @staticmethod
    def on_event(event: Any) -> None:
        if lifted := _lift_event(event):
            find("on_event", lifted.claim)(lifted)


def _lift_event(event: Any) -> events.Event | None:
    origin = cast(tuple[str, str | None, int], (event.session, event.parent, event.at))
    match event.happening:
        case wit.Happening_TurnStarted(turn):
            return events.TurnStarted(*origin, turn.run, turn.text)
        case wit.Happening_Text(turn):
            return events.Text(*origin, turn.run, turn.text)
        case wit.Happening_TurnEnded(end):
            reason = getattr(end.outcome, "value", None)
            return events.TurnEnded(*origin, end.run, name_of(end.outcome), reason, end.answer)
        case wit.Happening_Inbox(change):
            action = change.action
            run = action.value if isinstance(action, wit.InboxAction_Steered) else None
            return events.Inbox(*origin, name_of(action), run, change.message, change.depth)
        case wit.Happening_Closed(undelivered):
            return events.Closed(*origin, undelivered)
        case wit.Happening_Timer(name):
            return events.Timer(*origin, name)
        case wit.Happening_Other((claim, data)):
            for kind in events.Event.__subclasses__():
                if kind.claim == claim:
                    return kind(*origin, **from_json(data))
    return None


class Views:
    @export(fail)
    @staticmethod
    def render(place: Any) -> str:
        slots = find("render", place.name)(view.Place(**vars(place)))
        return to_json(view.to_wire(list(slots)))

    @export(fail)
    @staticmethod
    def act(place: Any, wire: str) -> str:
        interaction = view.read_interaction(from_json(wire))
        reaction = find("action", interaction.action.name)(view.Place(**vars(place)), interaction)
        return to_json(view.to_wire(reaction or view.Reaction()))


class ModelProvider:
    @export(fail)
    @staticmethod
    def reply_to(request: Any) -> object:
        tools = [model.Tool(it.name, it.description, from_json(it.schema)) for it in request.tools]
        history = [messages.lift_message(message) for message in request.messages]
        lifted = model.Request(request.model, request.system, tools, history, request.effort)
        reply: model.Reply = find("model_provider", "")(lifted)
        parts = [_lower_part(part) for part in reply.parts]
        host_model.count_cached(reply.cached_tokens, reply.cache_written_tokens)
        return Reply(parts, reply.input_tokens, reply.output_tokens, reply.is_cut_off)


def _lower_part(part: model.Spoken) -> sessions.Part:
    match part:
        case messages.Thinking(text):
            return sessions.Part_Thinking(_text(text))
        case messages.Other(data):
            return sessions.Part_Other(to_json(data))
        case messages.ToolCall():
            return sessions.Part_ToolCall(part)
        case _:
            return sessions.Part_Text(_text(part))
