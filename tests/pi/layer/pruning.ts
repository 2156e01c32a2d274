export default function (pi) {
  pi.on("context", ({ messages }) => {
    if (messages.length < 3) return;
    const kept = messages.slice(2).map((message) => {
      if (message.role !== "toolResult") return message;
      return { ...message, content: [{ type: "text", text: `[pruned ${message.toolName}]` }] };
    });
    return { messages: [...kept, { role: "user", content: "Be brief." }] };
  });
}
