import * as sideroom from "sideroom";
import { files, model, notices, Scope, Stored, sessions, timers, ui, view } from "sideroom";
import * as z from "zod";

const item = z.object({ name: z.string(), count: z.int().default(1) });

sideroom.tool("order", {
  description: "Place an order.",
  input: z.object({
    items: z.array(item).describe("What to order."),
    speed: z.enum(["slow", "fast"]).default("slow"),
  }),
  run: async (input) => input,
});

/** @type {Record<string, sideroom.Verdict>} */
const verdicts = {
  deny: { deny: "not that" },
  ask: { ask: "are you sure" },
  rewrite: { rewrite: { command: "echo rewritten" } },
  answer: { answer: { text: "answered" } },
};

// The scenarios expect the `throw` on the line that plugin.py has its `raise` on.

/** @returns {never} */
function explode() {
  throw new Error("on purpose");
}

sideroom.command("crash", () => explode());

sideroom.beforeTool("bash", ({ arguments: { command } }) => {
  return command === "crash" ? explode() : verdicts[command];
});

sideroom.afterTool("bash", (_, { text }) => {
  if (text.includes("amend")) return { output: { text: "amended" }, context: "a context" };
});

sideroom.promptSections(() => [{ name: "own", text: "A section." }]);

sideroom.roots(() => {
  const path = sideroom.workspaces.resolve(`${sessions.current().workspace}/../other`);
  return [{ path, writable: true }];
});

sideroom.compactor((messages, instructions) => `${instructions}: ${messages[0]?.text}`);

sideroom.modelProvider((request) => {
  const last = request.messages.at(-1);
  if (last?.text === "Order." && request.tools.some((tool) => tool.name === "order")) {
    const call = { id: "1", name: "order", arguments: '{"items": []}' };
    return {
      parts: [
        { type: "thinking", text: "Hm." },
        { type: "tool-call", ...call },
      ],
    };
  }
  const text = `${request.model} heard ${last?.role} say ${last?.text}`;
  model.streamText(text);
  return { parts: [{ type: "text", text }], inputTokens: 3, outputTokens: 2 };
});

sideroom.remote("every/imports", ({ session }) => {
  files.write("notes/a.txt", "é");
  files.write("notes/b.txt", new Uint8Array());
  files.remove("notes/b.txt");
  const items = new Stored(Scope.workspace(), "items", /** @type {object[]} */ ([]));
  items.update((old) => [...old, item.parse({ name: "tea" })]);
  const scope = Scope.session();
  const swaps = [1, 2].map(() => scope.compareAndSwap("key", undefined, Uint8Array.of(49)));
  notices.tellUser("To the user.", { level: "warning" });
  notices.tellModel("To the model.", { key: "key" });
  ui.sendFrame("every.sent", { half: "\ud83d" });
  ui.showPanel("main");
  ui.invalidate();
  timers.start("never", 3_600_000);
  timers.cancel("never");
  sideroom.log("Logged.");
  console.log("Printed.");
  let refusal;
  try {
    files.read("secret.txt");
  } catch (error) {
    refusal = error instanceof sideroom.Denied && error.status;
  }
  const call = sideroom.currentCall();
  return {
    call: [call.sessionId === session, call.caller, call.locale],
    files: files.listFolder("notes").map((info) => info.name),
    text: files.readText("notes/a.txt"),
    missing: files.stat("notes/b.txt") === undefined,
    refusal,
    swaps,
    keys: scope.keys(),
    words: sideroom.setting("words"),
    cat: new TextDecoder().decode(sideroom.exec.run("cat", ["-"], { stdin: "piped" }).stdout),
    roots: sideroom.exec.writableRoots(),
    tool: sideroom.tools.call("read", { path: "notes/a.txt" }).text,
    model: model.complete("Hi.", { model: "parrot/one" }),
  };
});

sideroom.remote("every/process", () => {
  const { processes } = sideroom;
  const started = [
    processes.start("echo", "cat", []),
    processes.start("echo", "cat", [], [["A", "b"]]),
  ];
  processes.write("echo", new TextEncoder().encode("é\nContent-Length: 2\r\n\r\n{}rest"));
  processes.closeInput("echo");
  const texts = [processes.readLine("echo", 60_000), processes.readMessage("echo", 60_000)];
  const rest = new TextDecoder().decode(processes.read("echo", 60_000));
  const held = processes.held().map(({ name }) => name);
  processes.stop("echo");
  return [...started, ...texts, rest, held];
});

sideroom.service("double", (_, number) => {
  return { twice: 2 * number, for: sideroom.currentCall().callingPlugin };
});

sideroom.remote("every/services", () => {
  const [delivery] = sideroom.plugins.broadcast("double", 3);
  let refusal;
  try {
    sideroom.plugins.call("every-hook", "undeclared", null);
  } catch (error) {
    refusal = error instanceof sideroom.Denied && error.status;
  }
  const answer = sideroom.plugins.call("every-hook", "double", 2);
  return [answer, [delivery?.plugin, delivery?.answer.twice], refusal];
});

sideroom.remote("every/account", () => {
  const wasSignedIn = sideroom.oauth.isSignedIn("cloud");
  sideroom.oauth.signOut("cloud");
  return [wasSignedIn, sideroom.oauth.signIn("cloud"), sideroom.oauth.isSignedIn("cloud")];
});

sideroom.remote("every/ask", () => {
  return [ui.confirm("Sure?"), ui.choose("Which?", ["tea", "milk"]), ui.input("Why?")];
});

sideroom.remote("every/fork", () => {
  const fork = sessions.current().fork({
    ephemeral: true,
    cut: "empty",
    mode: "read-only",
    forbidJobs: true,
    model: "parrot/one",
    data: [1],
  });
  const answer = fork.ask("Hi.");
  fork.appendEntry({ n: 1 });
  return {
    fork: [fork.mode, fork.isEphemeral, fork.isOwnFork, fork.data],
    answer,
    roles: [...fork.newestFirst()].map((message) => message.role),
    entries: fork.entries().map((entry) => entry.data),
    receipt: fork.submit("Again.").status,
  };
});

sideroom.remote("every/compact", () => sessions.current().compact("In short"));

sideroom.remote("every/undo", () => {
  const { journal } = sideroom;
  const [turn = ""] = journal.turns();
  const [planned, diff] = [journal.planUndo(turn), journal.diff(turn, "notes")];
  const canRedo = [journal.planRedo() !== undefined];
  const [undone] = journal.undo(turn, { path: "notes/b.txt" }).steps;
  canRedo.push(journal.planRedo() !== undefined);
  const [redone] = journal.redo({ skipObstacles: true }).steps;
  return {
    actions: planned.steps.map((step) => step.action),
    diff,
    moves: [undone?.movedFrom, redone?.movedFrom],
    redo: canRedo,
  };
});

sideroom.remote("every/fetch", {
  input: z.object({ url: z.string() }),
  run({ url }) {
    const response = sideroom.http.send("POST", url, { json: { n: 1 } });
    return { status: response.status, body: response.json() };
  },
});

/** @type {(keyof sideroom.Events)[]} */
const kinds = ["turn-started", "text", "turn-ended", "inbox", "closed", "timer"];
for (const kind of kinds) sideroom.onEvent(kind, (event) => ui.sendFrame("every.sent", event));

sideroom.render("session", (place) => {
  const go = { name: "go", target: "there" };
  const anchor = { exact: "passage", messageId: "1" };
  return [
    view.panel("main", "Main", [
      view.text(place.state, "muted"),
      view.row([view.markdown("*a*"), view.badge("1")]),
      view.list([view.quote(anchor), view.button("Go", go, { confirm: "Sure?" })]),
      view.form([{ name: "my_flag", label: "Flag", kind: "checkbox" }], "Send", go),
      view.conversation({ draft: "draft", placeholder: "Say", send: go, modelPicker: true }),
    ]),
    view.headerAction("Open", "main"),
    view.selectionAction("Pick", go),
    view.textMark(anchor, "Mark", go),
  ];
});

sideroom.action("go", (_, { action, values, selection }) => {
  return {
    state: `${action.target} ${values.my_field} ${selection?.startOffset}`,
    showPanel: "main",
  };
});

sideroom.action("slots", () => {
  sideroom.composer.setText(`> ${sideroom.composer.text()}`);
  sideroom.desktop.notify("Done");
  sessions.current().appendEntry({ done: 1 });
  try {
    return { toast: String(sideroom.expiring.confirm("Sure?", 20)) };
  } catch (error) {
    if (error instanceof sideroom.TimedOut) return { toast: "expired" };
    throw error;
  }
});

sideroom.entryCard((data) => {
  if (!data.done) return undefined;
  return [
    view.progress("Steps", data.done, 2),
    view.table(["a"], [["1"]]),
    view.lines([[{ text: "b", bold: true }]]),
  ];
});

sideroom.toolCard("order", (name, call) => [
  view.code(`${name} ${call.arguments.speed}`, "text"),
  view.diff(call.diff),
]);

sideroom.completions((word) => [{ text: `${word}1` }, { text: `${word}2`, description: "Second" }]);

sideroom.commandList((workspace) => [{ name: "added", description: `In ${workspace}` }]);

sideroom.commandRunner((name, text) => {
  const own = sideroom.commandCatalog.allCommands().find((it) => it.name === name);
  return `${text} from ${own?.plugin}`;
});
