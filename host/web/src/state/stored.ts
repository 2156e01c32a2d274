import { type Signal, signal } from "@preact/signals";

const PREFIX = "sideroom:";
const signals = new Map<string, Signal<unknown>>();
const fromOtherTabs = new Map<string, () => void>();

/** A signal that outlasts a reload. One that is `shared` follows the other tabs too. */
export function stored<T>(key: string, initial: T, { shared = true } = {}): Signal<T> {
  const name = PREFIX + key;
  const known = signals.get(name);
  if (known) return known as Signal<T>;

  let saved = read(name, initial);
  const value = signal(saved);
  value.subscribe((now) => {
    if (now === saved) return;
    saved = now;
    write(name, JSON.stringify(now), JSON.stringify(initial));
  });
  signals.set(name, value);
  if (shared) {
    fromOtherTabs.set(name, () => {
      saved = read(name, initial);
      value.value = saved;
    });
  }
  return value;
}

/** Drops all that is stored under keys that start with `scope`. */
export function forget(scope: string) {
  for (const name of Object.keys(localStorage)) {
    if (name.startsWith(PREFIX + scope)) localStorage.removeItem(name);
  }
}

addEventListener("storage", ({ key }) => fromOtherTabs.get(key ?? "")?.());

function read<T>(name: string, initial: T): T {
  try {
    return JSON.parse(localStorage.getItem(name) ?? "null") ?? initial;
  } catch {
    return initial;
  }
}

function write(name: string, json: string, initial: string) {
  try {
    if (json === initial) localStorage.removeItem(name);
    else localStorage.setItem(name, json);
  } catch (error) {
    // With the storage full, the value still lasts as long as the tab.
    console.warn(`cannot store ${name}`, error);
  }
}
