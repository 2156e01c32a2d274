// pi's dialogs, as Sideroom's questions.

import { msUntilNextTimer } from "../../engine/loop.js";
import { TimedOut } from "../../sdk/failure.js";
import * as expiring from "../../sdk/generated/expiring.js";
import * as ui from "../../sdk/ui.js";
import { plain } from "./styled.js";

/** @typedef {{ timeout?: number, signal?: AbortSignal }} Options */

/** The host takes 100 choices, and one is needed to turn the page. */
const PAGE = 99;
const MORE = "More…";

/** A timer that is due sooner is an animation's, and not a question's time limit. */
const SHORTEST_LIMIT_MS = 500;

/**
 * A question blocks the instance, so no timer could abort its signal. It therefore expires with
 * the next timer, and is asked again if that was not the one to abort it.
 * @template T
 * @param {Options | undefined} options
 * @param {(withinMs: number | undefined) => T} put
 * @returns {Promise<T | undefined>}
 */
async function ask(options, put) {
  const { timeout, signal } = options ?? {};
  const deadline = performance.now() + (timeout || Infinity);
  const timer = (signal && msUntilNextTimer()) ?? 0;
  for (const pause of timer >= SHORTEST_LIMIT_MS ? [timer, Infinity] : [Infinity]) {
    const limit = Math.ceil(Math.min(pause, deadline - performance.now()));
    if (signal?.aborted || limit <= 0) break;
    try {
      return put(limit < 2 ** 32 ? limit : undefined);
    } catch (error) {
      if (!(error instanceof TimedOut)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  return undefined;
}

/** @param {(string | undefined)[]} parts */
const question = (...parts) => plain(parts.filter(Boolean).join("\n\n"));

/** @type {(title: string, message?: string, options?: Options) => Promise<boolean>} */
export async function confirm(title, message, options) {
  const text = question(title, message);
  const answer = await ask(options, (ms) => (ms ? expiring.confirm(text, ms) : ui.confirm(text)));
  return answer === true;
}

/** @type {(title: string, placeholder?: string, options?: Options) => Promise<string | undefined>} */
export function input(title, placeholder, options) {
  const text = question(title, placeholder);
  return ask(options, (ms) => (ms ? expiring.input(text, ms) : ui.input(text)));
}

/**
 * Gives the index of the choice that the user picks. Equal labels are numbered to tell them apart.
 * @type {(title: string, choices: string[], options?: Options) => Promise<number | undefined>}
 */
export async function pick(title, choices, options) {
  const texts = choices.map(plain);
  const labels = texts.map((it, at) => (texts.indexOf(it) < at ? `${it} (${at + 1})` : it));
  const text = question(title);
  for (let first = 0; first < labels.length; ) {
    const page = labels.slice(first, first + PAGE);
    const shown = labels.length > PAGE ? [...page, MORE] : page;
    const answer = await ask(options, (ms) =>
      ms ? expiring.choose(text, shown, ms) : ui.choose(text, shown),
    );
    if (answer !== undefined && page.includes(answer)) return first + page.indexOf(answer);
    if (answer !== MORE) break;
    first = first + PAGE < labels.length ? first + PAGE : 0;
  }
  return undefined;
}

/** @type {(title: string, choices: string[], options?: Options) => Promise<string | undefined>} */
export async function select(title, choices, options) {
  return choices[(await pick(title, choices, options)) ?? -1];
}

/** Leaves room, within the host's default size of a question, for any UTF-8 and the choices. */
const MOST_CHARACTERS = 8000;

/** @param {string} text */
export const shorten = (text) =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS).toWellFormed()}…` : text;

/**
 * A question has no field that starts filled, so the user keeps the text, adds to it or replaces it.
 * @type {(title: string, text?: string) => Promise<string | undefined>}
 */
export async function editor(title, text) {
  if (!text) return input(title);
  const shown = shorten(question(title, text));
  const choice = await pick(shown, ["Use this text", "Add to it", "Replace it"]);
  if (choice === undefined) return undefined;
  if (choice === 0) return text;
  const typed = await input(shown);
  return choice === 1 && typed !== undefined ? `${text}\n${typed}` : typed;
}
