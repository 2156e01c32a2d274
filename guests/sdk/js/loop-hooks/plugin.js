import {
  beforeTurnEnd,
  chooseModel,
  command,
  context,
  controls,
  editContext,
  facts,
  log,
  modelProvider,
  onEvent,
  onInput,
  onRequest,
  onSession,
  runAddedTool,
  runningTool,
  sessions,
} from "sideroom";

command("adjust", () => {
  const session = sessions.current();
  const first = session.messages()[0]?.id ?? "";
  controls.setTitle("Adjusted");
  controls.setEffort("low");
  controls.setLabel(first, "start");
  controls.hideTools(["bash"]);
  controls.holdReadOnly(true);
  for (const name of ["finish", "spare"])
    controls.addTool(name, "Ends the turn", { type: "object" });
  controls.removeTool("spare");
  return `${session.fork({ cutAfter: first }).messages().length} inherited`;
});

command("report", () => {
  const usage = facts.usage();
  const hidden = facts.tools().filter((tool) => tool.isHidden);
  return JSON.stringify([
    [usage.cachedTokens, usage.contextWindow],
    facts.systemPrompt().slice(0, 16),
    hidden.map((tool) => tool.name),
    facts.effort(),
    facts.labels().map((it) => it.label),
  ]);
});

runAddedTool((name, given) => {
  runningTool.showProgress("Finishing");
  runningTool.attachImage(new TextEncoder().encode("GIF89a\x01\0\x01\0\0\0\0;\0\0"));
  runningTool.endTurn();
  return `${name} ${Object(given).with}, ${runningTool.callId() ? "with" : "no"} id`;
});

onEvent("tool-ended", ({ name }) => log(`${name} ended`));

onSession((moment) => (moment === "leaving" ? "stay here" : undefined));

onInput((text) => {
  if (text === "ping") return { handled: "pong" };
  return text.startsWith("^") ? { rewrite: text.slice(1).toUpperCase() } : undefined;
});

editContext((fresh) => {
  for (const { id } of fresh.filter(({ kind, text }) => kind === "user" && text === "HELLO")) {
    context.rewrite(id, `${context.pieces(undefined, 10).length} pieces`);
    context.insertAfter(id, "Inserted");
  }
});

chooseModel((usual) => (usual.effort ? undefined : { model: "own/signed" }));

onRequest(() => ({ temperature: 0 }));

beforeTurnEnd((answer) => (answer === "0 signed" ? "Once more" : undefined));

modelProvider(({ messages }) => {
  const signed = messages.flatMap((it) => it.parts).filter((part) => part.type === "other");
  return {
    parts: [
      { type: "thinking", text: "Hm" },
      { type: "other", data: { type: "signature", signature: "seal" } },
      { type: "text", text: `${signed.length} signed` },
    ],
    inputTokens: 10,
    cachedTokens: 4,
  };
});
