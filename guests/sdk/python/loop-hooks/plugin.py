import json
from typing import Any

from sideroom import (
    InputVerdict,
    InputVerdictHandled,
    InputVerdictRewrite,
    ModelChoice,
    Moment,
    before_turn_end,
    choose_model,
    command,
    context,
    controls,
    edit_context,
    events,
    facts,
    log,
    model,
    model_provider,
    on_event,
    on_input,
    on_request,
    on_session,
    run_added_tool,
    running_tool,
    sessions,
)
from sideroom.messages import Other, Thinking


@command
def adjust(_: str) -> str:
    session = sessions.current()
    first = session.messages()[0].id
    controls.set_title("Adjusted")
    controls.set_effort("low")
    controls.set_label(first, "start")
    controls.hide_tools(["bash"])
    controls.hold_read_only(True)
    for name in ("finish", "spare"):
        controls.add_tool(name, "Ends the turn", {"type": "object"})
    controls.remove_tool("spare")
    return f"{len(session.fork(cut_after=first).messages())} inherited"


@command
def report(_: str) -> str:
    usage = facts.usage()
    found = [
        [usage.cached_tokens, usage.context_window],
        facts.system_prompt()[:16],
        [tool.name for tool in facts.tools() if tool.is_hidden],
        facts.effort(),
        [it.label for it in facts.labels()],
    ]
    return json.dumps(found, separators=(",", ":"))


@run_added_tool
def finish(name: str, arguments: Any) -> str:
    running_tool.show_progress("Finishing")
    running_tool.attach_image(b"GIF89a\x01\x00\x01\x00\x00\x00\x00;\x00\x00")
    running_tool.end_turn()
    return f"{name} {arguments['with']}, {'with' if running_tool.call_id() else 'no'} id"


@on_event(events.ToolEnded)
def tool_ended(event: events.ToolEnded) -> None:
    log(f"{event.name} ended")


@on_session
def session_moment(moment: Moment) -> str | None:
    return "stay here" if moment == "leaving" else None


@on_input
def filter_input(text: str) -> InputVerdict:
    if text == "ping":
        return InputVerdictHandled("pong")
    return InputVerdictRewrite(text[1:].upper()) if text.startswith("^") else None


@edit_context
def edit(fresh: list[context.Piece]) -> None:
    for piece in fresh:
        if piece.kind == "user" and piece.text == "HELLO":
            context.rewrite(piece.id, f"{len(context.pieces(None, 10))} pieces")
            context.insert_after(piece.id, "Inserted")


@choose_model
def choose(usual: ModelChoice, _step: int) -> ModelChoice | None:
    return None if usual.effort else ModelChoice("own/signed")


@on_request
def request(_model: str, _body: Any) -> Any:
    return {"temperature": 0}


@before_turn_end
def turn_end(answer: str, _rounds: int) -> str | None:
    return "Once more" if answer == "0 signed" else None


@model_provider
def reply(asked: model.Request) -> model.Reply:
    signed = sum(isinstance(part, Other) for it in asked.messages for part in it.parts)
    signature = Other({"type": "signature", "signature": "seal"})
    parts: list[model.Spoken] = [Thinking("Hm"), signature, f"{signed} signed"]
    return model.Reply(parts, input_tokens=10, cached_tokens=4)
