from dataclasses import dataclass
from typing import Literal

import sideroom
from sideroom import Scope, Stored, events, files, model, notices, sessions, timers, ui, view
from sideroom.messages import Message, Thinking, ToolCall
from sideroom.tools import Output, ToolUse


@dataclass
class Item:
    name: str
    count: int = 1


@sideroom.tool
def order(items: list[Item], speed: Literal["slow", "fast"] = "slow") -> dict[str, object]:
    """Place an order.

    Args:
        items: What to
            order.
    """
    return {"items": items, "speed": speed}


def explode() -> str:
    raise ValueError("on purpose")


@sideroom.command
def crash(_: str) -> str:
    return explode()


@sideroom.before_tool("bash")
def judge(use: ToolUse) -> sideroom.Verdict:
    if use.arguments["command"] == "crash":
        explode()
    verdicts: dict[str, sideroom.Verdict] = {
        "deny": sideroom.Deny("not that"),
        "ask": sideroom.Ask("are you sure"),
        "rewrite": sideroom.Rewrite({"command": "echo rewritten"}),
        "answer": sideroom.Answer("answered"),
    }
    return verdicts.get(use.arguments["command"])


@sideroom.after_tool("bash")
def amend(_: ToolUse, output: Output) -> sideroom.Amendment | None:
    return sideroom.Amendment(Output("amended"), "a context") if "amend" in output.text else None


@sideroom.prompt_sections
def sections() -> list[sideroom.Section]:
    return [sideroom.Section("own", "A section.")]


@sideroom.roots
def roots() -> list[sideroom.Root]:
    return [
        sideroom.Root(sideroom.workspaces.resolve(f"{sessions.current().workspace}/../other"), True)
    ]


@sideroom.compactor
def summarize(messages: list[Message], instructions: str) -> str:
    return f"{instructions}: {messages[0].text}"


@sideroom.model_provider
def reply(request: model.Request) -> model.Reply:
    last = request.messages[-1]
    if last.text == "Order." and any(tool.name == "order" for tool in request.tools):
        return model.Reply([Thinking("Hm."), ToolCall("1", "order", '{"items": []}')])
    text = f"{request.model} heard {last.role} say {last.text}"
    model.stream_text(text)
    return model.Reply([text], input_tokens=3, output_tokens=2)


@sideroom.remote("every/imports")
def imports(session: str) -> dict[str, object]:
    files.write("notes/a.txt", "é")
    files.write("notes/b.txt", b"")
    files.remove("notes/b.txt")
    Stored(Scope.workspace(), "items", list[Item], []).update(lambda old: [*old, Item("tea")])
    scope = Scope.session()
    swaps = [scope.compare_and_swap("key", None, b"1") for _ in range(2)]
    notices.tell_user("To the user.", "warning")
    notices.tell_model("To the model.", key="key")
    ui.send_frame("every.sent", {"half": "\ud83d"})
    ui.show_panel("main")
    ui.invalidate()
    timers.start("never", seconds=3600)
    timers.cancel("never")
    sideroom.log("Logged.")
    print("Printed.")
    try:
        files.read("secret.txt")
    except sideroom.Denied as refusal:
        status = refusal.status
    call = sideroom.current_call()
    return {
        "call": [call.session_id == session, call.caller, call.locale],
        "files": [info.name for info in files.list_folder("notes")],
        "text": files.read_text("notes/a.txt"),
        "missing": files.stat("notes/b.txt") is None,
        "refusal": status,
        "swaps": swaps,
        "keys": scope.keys(),
        "words": sideroom.setting("words", list[str]),
        "cat": sideroom.exec.run("cat", "-", stdin="piped").stdout.decode(),
        "roots": sideroom.exec.writable_roots(),
        "tool": sideroom.tools.call("read", path="notes/a.txt").text,
        "model": model.complete("Hi.", model="parrot/one"),
    }


@sideroom.remote("every/process")
def process() -> list[object]:
    processes = sideroom.processes
    started = [processes.start("echo", "cat", []), processes.start("echo", "cat", [], [("A", "b")])]
    processes.write("echo", "é\nContent-Length: 2\r\n\r\n{}rest".encode())
    processes.close_input("echo")
    texts = [processes.read_line("echo", 60_000), processes.read_message("echo", 60_000)]
    rest, held = processes.read("echo", 60_000) or b"", processes.held()
    processes.stop("echo")
    return [*started, *texts, rest.decode(), [it.name for it in held]]


@sideroom.service("double")
def double(_: str, number: int) -> dict[str, object]:
    return {"twice": 2 * number, "for": sideroom.current_call().calling_plugin}


@sideroom.remote("every/services")
def services() -> list[object]:
    [delivery] = sideroom.plugins.broadcast("double", 3)
    try:
        sideroom.plugins.call("every-hook", "undeclared", None)
    except sideroom.Denied as refusal:
        status = refusal.status
    answer = sideroom.plugins.call("every-hook", "double", 2)
    return [answer, [delivery.plugin, (delivery.answer or {})["twice"]], status]


@sideroom.remote("every/account")
def account() -> list[bool]:
    was_signed_in = sideroom.oauth.is_signed_in("cloud")
    sideroom.oauth.sign_out("cloud")
    return [was_signed_in, sideroom.oauth.sign_in("cloud"), sideroom.oauth.is_signed_in("cloud")]


@sideroom.remote("every/ask")
def ask() -> list[object]:
    return [ui.confirm("Sure?"), ui.choose("Which?", ["tea", "milk"]), ui.input("Why?")]


@sideroom.remote("every/fork")
def fork() -> dict[str, object]:
    fork = sessions.current().fork(
        ephemeral=True,
        cut="empty",
        mode="read-only",
        forbid_jobs=True,
        model="parrot/one",
        data=[1],
    )
    answer = fork.ask("Hi.")
    fork.append_entry({"n": 1})
    return {
        "fork": [fork.mode, fork.is_ephemeral, fork.is_own_fork, fork.data],
        "answer": answer,
        "roles": [message.role for message in fork.newest_first()],
        "entries": [entry.data for entry in fork.entries()],
        "receipt": fork.submit("Again.").status,
    }


@sideroom.remote("every/compact")
def compact() -> None:
    sessions.current().compact("In short")


@sideroom.remote("every/undo")
def undo() -> dict[str, object]:
    journal = sideroom.journal
    [turn] = journal.turns()
    planned, diff = journal.plan_undo(turn), journal.diff(turn, "notes")
    can_redo = [journal.plan_redo() is not None]
    [undone] = journal.undo(turn, "notes/b.txt").steps
    can_redo.append(journal.plan_redo() is not None)
    [redone] = journal.redo(skip_obstacles=True).steps
    return {
        "actions": [step.action for step in planned.steps],
        "diff": diff,
        "moves": [undone.moved_from, redone.moved_from],
        "redo": can_redo,
    }


@sideroom.remote("every/fetch")
def fetch(url: str) -> dict[str, object]:
    response = sideroom.http.send("POST", url, json={"n": 1})
    return {"status": response.status, "body": response.json()}


def forward(event: events.Event) -> None:
    ui.send_frame("every.sent", event)


for kind in events.Event.__subclasses__():
    if kind.claim in ("turn-started", "text", "turn-ended", "inbox", "closed", "timer"):
        sideroom.on_event(kind)(forward)


@sideroom.render("session")
def render(place: view.Place) -> list[view.Slot]:
    go, anchor = view.Action("go", "there"), view.Anchor("passage", message_id="1")
    nodes = [
        view.Text(place.state, "muted"),
        view.Row([view.Markdown("*a*"), view.Badge("1")]),
        view.List([view.Quote(anchor), view.Button("Go", go, confirm="Sure?")]),
        view.Form([view.Field("my_flag", "Flag", "checkbox")], "Send", go),
        view.Conversation(None, "draft", "Say", go, model_picker=True),
    ]
    return [
        view.Panel("main", "Main", nodes),
        view.HeaderAction("Open", "main"),
        view.SelectionAction("Pick", go),
        view.TextMark(anchor, "Mark", go),
    ]


@sideroom.action("go")
def go(_: view.Place, interaction: view.Interaction) -> view.Reaction:
    offset = interaction.selection and interaction.selection.start_offset
    state = f"{interaction.action.target} {interaction.values['my_field']} {offset}"
    return view.Reaction(state=state, show_panel="main")


@sideroom.action("slots")
def use_slots(_: view.Place, __: view.Interaction) -> view.Reaction:
    sideroom.composer.set_text(f"> {sideroom.composer.text()}")
    sideroom.desktop.notify("Done")
    sessions.current().append_entry({"done": 1})
    try:
        return view.Reaction(toast=str(sideroom.expiring.confirm("Sure?", within_ms=20)))
    except sideroom.TimedOut:
        return view.Reaction(toast="expired")


@sideroom.entry_card
def draw_entry(data: dict[str, int]) -> list[view.Node] | None:
    if "done" not in data:
        return None
    return [
        view.Progress("Steps", data["done"], 2),
        view.Table(["a"], [["1"]]),
        view.Lines([[view.Span("b", bold=True)]]),
    ]


@sideroom.tool_card("order")
def draw_call(name: str, call: sideroom.FinishedCall) -> list[view.Node]:
    return [view.Code(f"{name} {call.arguments['speed']}", "text"), view.Diff(call.diff)]


@sideroom.completions
def suggest(word: str) -> list[sideroom.Suggestion]:
    return [sideroom.Suggestion(f"{word}1"), sideroom.Suggestion(f"{word}2", "Second")]


@sideroom.command_list
def added_commands(workspace: str) -> list[sideroom.AddedCommand]:
    return [sideroom.AddedCommand("added", description=f"In {workspace}")]


@sideroom.command_runner
def run_added_command(name: str, arguments: str) -> str:
    owners = [it.plugin for it in sideroom.command_catalog.all_commands() if it.name == name]
    return f"{arguments} from {owners[0]}"
