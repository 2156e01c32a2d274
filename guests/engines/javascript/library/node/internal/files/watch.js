// Watches files by looking at them on a timer.

import { setInterval } from "../../../web/timers.js";
import { Emitter } from "../../events.js";
import { basename, join } from "../../path.js";
import { Stats } from "./stats.js";
import { accessSync, readdirSync, statSync } from "./tree.js";
import { absolute, at } from "./volumes.js";

const POLL_MS = 500;
const ABSENT = { isFolder: false, size: 0, modifiedMs: 0 };

class Watcher extends Emitter {
  #timer;

  /**
   * @param {number} everyMs
   * @param {() => void} poll
   */
  constructor(everyMs, poll) {
    super();
    this.#timer = setInterval(() => {
      try {
        poll();
      } catch (error) {
        this.close();
        this.emit("error", error);
      }
    }, everyMs);
  }

  close() {
    this.#timer.close();
    this.emit("close");
  }

  ref() {
    return this;
  }

  unref() {
    return this;
  }
}

/** @param {unknown} path */
function followed(path) {
  at("watch", path, (volume, whole) => volume.watch?.(whole));
  return absolute(path);
}

/** @param {string} path */
function statsOf(path) {
  return statSync(path, { throwIfNoEntry: false });
}

/** @param {Stats | undefined} stats */
function versionOf(stats) {
  return stats && `${stats.mtimeMs} ${stats.size}`;
}

/**
 * @param {string} path
 * @param {boolean} recursive
 * @returns {Map<string, string | undefined>}
 */
function versions(path, recursive) {
  const stats = statsOf(path);
  if (!stats?.isDirectory()) return new Map([[basename(path), versionOf(stats)]]);
  const names = readdirSync(path, { recursive });
  return new Map(names.map((name) => [name, versionOf(statsOf(join(path, name)))]));
}

/** @type {(path: unknown, ...optionsAndListener: any[]) => Watcher} */
export function watch(path, ...rest) {
  const { recursive = false, signal } = rest.find((it) => it && typeof it === "object") ?? {};
  const whole = followed(path);
  accessSync(path);
  let known = versions(whole, recursive);
  const watcher = new Watcher(POLL_MS, () => {
    const old = known;
    known = versions(whole, recursive);
    for (const name of new Set([...old.keys(), ...known.keys()])) {
      if (old.get(name) === known.get(name)) continue;
      watcher.emit("change", old.get(name) && known.get(name) ? "change" : "rename", name);
    }
  });
  signal?.addEventListener("abort", () => watcher.close());
  return typeof rest.at(-1) === "function" ? watcher.on("change", rest.at(-1)) : watcher;
}

/** @type {Map<string, Watcher>} */
const watchedFiles = new Map();

/** @type {(path: unknown, ...optionsAndListener: any[]) => Watcher} */
export function watchFile(path, ...rest) {
  const whole = followed(path);
  let known = statsOf(whole);
  const poll = () => {
    const old = known;
    known = statsOf(whole);
    if (versionOf(old) === versionOf(known)) return;
    watcher.emit("change", known ?? new Stats(ABSENT), old ?? new Stats(ABSENT));
  };
  const watcher = watchedFiles.get(whole) ?? new Watcher(rest[0]?.interval ?? 5007, poll);
  watchedFiles.set(whole, watcher);
  return watcher.on("change", rest.at(-1));
}

/** @type {(path: unknown, listener?: () => void) => void} */
export function unwatchFile(path, listener) {
  const watcher = watchedFiles.get(absolute(path));
  if (listener && watcher?.off("change", listener).listenerCount("change")) return;
  watcher?.close();
  watchedFiles.delete(absolute(path));
}
