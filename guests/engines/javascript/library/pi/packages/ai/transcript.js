// Reads the prompt and the tools from a transcript, whose system messages each amend the earlier ones.

/** @typedef {Record<string, any>} Message */

/** @param {string | Message[]} content */
export function contentText(content, separator = "\n") {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join(separator);
}

/** @param {Message} message */
const isSystem = (message) => message.role === "system";

/** @param {Message[]} messages */
export function getCurrentTools(messages) {
  const tools = new Map();
  for (const { toolsAdded = [], toolsRemoved = [] } of messages.filter(isSystem)) {
    for (const tool of toolsRemoved) tools.delete(tool.name);
    for (const tool of toolsAdded) tools.set(tool.name, tool);
  }
  return [...tools.values()];
}

/** @param {Message[]} messages */
export function getCurrentSystemPrompt(messages) {
  const system = messages.filter(isSystem);
  const sections = Object.assign({}, ...system.map((message) => message.sections));
  const texts = system.map((message) => contentText(message.content));
  return [...texts, ...Object.values(sections)].filter(Boolean).join("\n\n");
}

/** @param {{ messages: Message[] }} context */
export function collapseSystemMessages(context) {
  const { messages } = context;
  const first = messages.find(isSystem);
  if (!first) return context;
  const head = {
    role: "system",
    content: getCurrentSystemPrompt(messages),
    toolsAdded: getCurrentTools(messages),
    timestamp: first.timestamp,
  };
  return { ...context, messages: [head, ...messages.filter((message) => !isSystem(message))] };
}
