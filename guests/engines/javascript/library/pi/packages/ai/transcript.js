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

/** @param {Message[]} messages */
export function getCurrentSystemMessage(messages) {
  const first = messages.find(isSystem);
  if (!first) return undefined;
  const [content, toolsAdded] = [getCurrentSystemPrompt(messages), getCurrentTools(messages)];
  return { role: "system", content, toolsAdded, timestamp: first.timestamp };
}

/** @param {{ messages: Message[] }} context */
export function collapseSystemMessages(context) {
  const head = getCurrentSystemMessage(context.messages);
  if (!head) return context;
  return { ...context, messages: [head, ...context.messages.filter((it) => !isSystem(it))] };
}

/** @param {Record<string, unknown>} tool */
export function toToolDeclaration({ name, description, parameters }) {
  return { name, description, parameters };
}

/** @type {(left: Record<string, unknown>, right: Record<string, unknown>) => boolean} */
export const declarationsEqual = (left, right) =>
  JSON.stringify(toToolDeclaration(left)) === JSON.stringify(toToolDeclaration(right));
