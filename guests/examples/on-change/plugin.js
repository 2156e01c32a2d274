import {
  command,
  currentCall,
  files,
  Invalid,
  NotFound,
  notices,
  onEvent,
  Scope,
  Stored,
  sessions,
  setting,
  timers,
} from "sideroom";

/** @typedef {{ path: string, message: string, stamp: string }} Watch */

/** A model that changes a watched file in each answer would otherwise never stop. */
const MOST_IN_A_ROW = 3;

/** In memory, because timers end with the process too. */
function watches() {
  return new Stored(Scope.memory(), `${currentCall().sessionId}`, /** @type {Watch[]} */ ([]));
}

/** How many looks in a row have found a change. */
function streak() {
  return new Stored(Scope.memory(), `${currentCall().sessionId} streak`, 0);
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
  const watch = { path, message: text || "Have a look.", stamp: stampOf(path) };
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

  /** @type {Watch[]} */
  let changed = [];
  watches().update((old) => {
    const now = old.map((watch) => ({ ...watch, stamp: stampOrReason(watch.path) }));
    changed = now.filter((watch, index) => watch.stamp !== old[index]?.stamp);
    return now;
  });

  const inARow = streak().update((count) => (changed.length > 0 ? count + 1 : 0));
  if (inARow === MOST_IN_A_ROW + 1) {
    notices.tellUser("The watched files keep changing, so nothing is sent until they have rested.");
  } else if (inARow > 0 && inARow <= MOST_IN_A_ROW) {
    session.submit(changed.map((it) => `${it.path} has changed.\n${it.message}`).join("\n\n"));
  }
});
