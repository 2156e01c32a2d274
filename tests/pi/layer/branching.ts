export default function (pi) {
  pi.registerCommand("from-first", {
    async handler(_, ctx) {
      const branch = ctx.sessionManager.getBranch();
      const answer = branch.find(({ message }) => message?.role === "assistant");
      await ctx.fork(answer.id, { position: "at" });
    },
  });
  pi.registerCommand("fresh:start", {
    async handler(text, ctx) {
      await ctx.newSession({
        setup: (manager) =>
          manager.appendMessage({ role: "user", content: "The bird is a heron." }),
        withSession: (made) => made.sendUserMessage(text),
      });
    },
  });
}
