export default function (pi) {
  let ui: { notify(text: string): void } | undefined;
  pi.on("session_start", (_, ctx) => {
    ui = ctx.ui;
  });
  pi.events.on("my:notification", ({ message }) => ui?.notify(`The peer heard ${message}`));
  pi.registerCommand("peer-emit", {
    handler: (message) => pi.events.emit("my:notification", { message, from: "the peer" }),
  });
}
