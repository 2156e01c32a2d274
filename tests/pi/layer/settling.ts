export default function (pi) {
  let isChecked = false;
  pi.on("agent_before_settle", () => {
    if (isChecked) return;
    isChecked = true;
    const entry = { type: "custom_message", customType: "check", content: "Check your work." };
    return { entries: [entry], continue: true };
  });
  pi.registerCommand("back", { handler: (_, ctx) => ctx.navigateTree("first") });
}
