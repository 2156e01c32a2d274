// What no example draws or asks.

export default function (pi) {
  pi.registerCommand("colours", {
    handler: (_, ctx) =>
      ctx.ui.setWidget("colours", [
        "\x1b[1;38;2;220;40;40mred\x1b[0m\x1b[2J\x1b]0;title\x07 <b>\x08",
      ]),
  });
  pi.registerCommand("broken", {
    handler: (_, ctx) => ctx.ui.setWidget("colours", () => ({ render: () => ctx.nothing.here })),
  });
  pi.registerCommand("many", {
    async handler(_, ctx) {
      const choices = Array.from({ length: 150 }, (_, at) => `\x1b[32mitem ${at}\x1b[39m`);
      ctx.ui.notify(`index ${choices.indexOf(await ctx.ui.select("Which?", choices))}`);
    },
  });
  pi.registerCommand("keys", {
    async handler(_, ctx) {
      const key = await ctx.ui.custom((_tui, _theme, _keys, done) => ({
        render: () => ["Only ctrl+s closes this"],
        handleInput: (data: string) => data === "\x13" && done("saved"),
      }));
      ctx.ui.notify(key ?? "left");
    },
  });
  pi.on("agent_end", (_, ctx) => ctx.ui.setEditorText("What next?"));
}
