import { Conflict, command, Failure, model, sessions, setting, ui } from "sideroom";

const system = `Write a handoff note for a colleague who takes over the conversation below and cannot
read it. Give the user's aim and standing wishes, what was done and decided and why, the files that
matter, and what is left. Keep exact paths, names and commands. If a goal follows the conversation,
keep to what serves it. Reply with the note alone, in the user's language, in at most 600 words.`;

/** Tool traffic is most of a transcript, and its start usually says enough. */
const TOOL_CHARACTERS = 1000;

/** @param {import("sideroom").Part} part */
function show(part) {
  if (part.type === "text") return part.text;
  if (part.type === "file") return `[attached ${part.path}]`;
  if (part.type === "tool-call") return `${part.name} ${part.arguments.slice(0, TOOL_CHARACTERS)}`;
  if (part.type === "tool-result") return part.text.slice(0, TOOL_CHARACTERS);
  return [];
}

/** @param {sessions.Session} session */
function transcriptOf(session) {
  const limit = setting("max_characters");
  let transcript = "";
  for (const { role, parts } of session.newestFirst()) {
    transcript = `${role}: ${parts.flatMap(show).join("\n")}\n\n${transcript}`;
    if (transcript.length > limit) return `[the start is left out]\n${transcript.slice(-limit)}`;
  }
  return transcript;
}

command("handoff", (goal) => {
  const session = sessions.current();
  if (session.isRunning) throw new Conflict("a turn is running; wait for it, or stop it");
  const transcript = transcriptOf(session);
  if (!transcript) throw new Conflict("there is nothing to hand off yet; send a message first");

  const next = goal ? `\n\nThe goal now: ${goal}` : "";
  const note = model.complete(`<conversation>\n${transcript}</conversation>${next}`, { system });
  if (!note.trim()) throw new Failure("the model wrote no summary; try again");

  // A plugin can only fork. Promoting the fork makes a session of the user's own from it.
  const context = `A note from the session before this one:\n\n${note}${next}`;
  const fork = session.fork({ ephemeral: true, cut: "empty", context });
  try {
    const fresh = fork.promote();
    ui.openSession(fresh);
    return `Handed off to the session ${fresh}, with this note:\n\n${note}`;
  } finally {
    fork.close();
  }
});
