import {
  command,
  currentCall,
  files,
  Invalid,
  NotFound,
  onEvent,
  Scope,
  Stored,
  sessions,
  setting,
  timers,
} from "sideroom";

/**
 * `answering` is set from a message until the end of its turn.
 * @typedef {{ path: string, message: string, stamp: string, answering: boolean }} Watch
 */

/** In memory, because timers end with the process too. */
function watches() {
  return new Stored(Scope.memory(), `${currentCall().sessionId}`, /** @type {Watch[]} */ ([]));
}

/** @param {string} path */
function stampOf(path) {
  const info = files.stat(path);
  if (info?.isFolder) throw new Invalid(`${path} is a folder; name a file`);
  return info ? `${info.modified} ${info.bytes}` : "missing";
}

/**
 * One file that has become unreadable must not end the watch on the others.
 * @param {string} path
 */
function stampOrReason(path) {
  try {
    return stampOf(path);
  } catch (error) {
    return `${error}`;
  }
}

function lookAgainLater() {
  timers.start("look", setting("interval_ms"));
}

command("on-change", (rest) => {
  if (!rest) {
    const lines = watches()
      .get()
      .map(({ path, message }) => `- ${path}: ${message}`);
    return lines.join("\n") || "Nothing is watched. Use /on-change PATH [MESSAGE].";
  }
  const [, quoted, bare = "", text] = /^(?:"([^"]+)"|(\S+))\s*(.*)$/s.exec(rest) ?? [];
  const path = quoted ?? bare;
  const watch = { path, message: text || "Have a look.", stamp: stampOf(path), answering: false };
  watches().update((all) => [...all.filter((other) => other.path !== path), watch]);
  lookAgainLater();
  return watch.stamp === "missing"
    ? `Watching ${path}, which is not there yet.`
    : `Watching ${path}.`;
});

command("on-change-stop", (rest) => {
  const path = rest.replace(/^"(.*)"$/, "$1");
  watches().update((all) => {
    const kept = path ? all.filter((watch) => watch.path !== path) : [];
    if (path && kept.length === all.length) {
      throw new NotFound(`${path} is not watched; /on-change lists what is`);
    }
    return kept;
  });
  return `No longer watching ${path || "anything"}.`;
});

onEvent("timer", () => {
  if (watches().get().length === 0) return;
  lookAgainLater();
  const session = sessions.current();
  if (session.isRunning) return;

  const looked = watches().update((all) =>
    all.map((watch) => {
      const stamp = stampOrReason(watch.path);
      // What changed during our own turn is likely the model's work; answering it would never end.
      const isEcho = all.some((other) => other.answering);
      return { ...watch, stamp, answering: stamp !== watch.stamp && !isEcho };
    }),
  );
  const changed = looked.filter((watch) => watch.answering);
  if (changed.length > 0) {
    session.submit(
      changed.map(({ path, message }) => `${path} has changed.\n${message}`).join("\n\n"),
    );
  }
});
