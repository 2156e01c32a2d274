export default function (pi) {
  let calls = 0;
  pi.on("tool_call", () => {
    calls += 1;
  });
  pi.registerCommand("errand", {
    async handler(_, ctx) {
      pi.sendUserMessage("call read a.txt");
      await ctx.waitForIdle();
      ctx.ui.notify(`Idle after ${calls} call(s)`);
    },
  });
  pi.registerCommand("remind", {
    handler(_, ctx) {
      setTimeout(() => ctx.ui.notify("Time is up"), 300);
    },
  });
}
