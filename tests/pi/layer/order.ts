const EVENTS = [
  ...["session_start", "agent_start", "turn_start", "message_end", "tool_execution_start"],
  ...["tool_call", "tool_result", "tool_execution_end", "turn_end", "agent_end"],
];

export default function (pi) {
  const seen: string[] = [];
  for (const name of EVENTS) {
    pi.on(name, (event) => {
      seen.push(name === "message_end" ? `${name}:${event.message.role}` : name);
    });
  }
  pi.on("agent_settled", (_, ctx) => ctx.ui.notify(seen.join(" ")));
}
