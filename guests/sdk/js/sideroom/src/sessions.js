// Reads, forks and drives conversations. Needs the permission `sessions`.

import * as host from "sideroom:plugin/sessions@0.1.1";
import { refusable } from "./failure.js";
import { fromJson, toJson } from "./json.js";
import { liftMessage } from "./messages.js";

const PAGE = 50;

/**
 * See `fork-options` in wit/sessions.wit.
 * @typedef {object} ForkOptions
 * @property {boolean} [ephemeral]
 * @property {host.Cut} [cut]
 * @property {string} [cutAfter]
 * @property {host.Mode} [mode]
 * @property {host.Approval} [approval]
 * @property {host.ToolSet} [tools]
 * @property {boolean} [forbidJobs]
 * @property {boolean} [forbidForks]
 * @property {string} [model]
 * @property {number} [messageLimit]
 * @property {string} [boundary]
 * @property {string} [context]
 * @property {string} [key]
 * @property {unknown} [data]
 */

/**
 * @typedef {{ status: "started", run: string }
 *   | { status: "steered" } & host.Steered
 *   | { status: "queued" } & host.Queued} Receipt
 */

/** @typedef {{ before?: string, limit?: number }} Page The newest `limit` before an id. */

/** A conversation as it was when opened. It lasts for one call: keep its `id` instead. */
export class Session {
  #handle;

  /** @param {host.Session} handle */
  constructor(handle) {
    this.#handle = handle;
    this.id = handle.id();
    this.parent = handle.parent();
    this.workspace = handle.workspace();
    this.title = handle.title();
    this.model = handle.model();
    this.mode = handle.mode();
    this.isEphemeral = handle.isEphemeral();
    this.isOwnFork = handle.isOwnFork();
    this.createdAt = new Date(Number(handle.createdAt()));
    this.updatedAt = new Date(Number(handle.updatedAt()));
  }

  /** What this plugin attached when it made the fork. */
  get data() {
    return fromJson(this.#handle.data() ?? "null");
  }

  get isRunning() {
    return this.#handle.isRunning();
  }

  /** @param {Page} [page] At most 1,000, oldest first. */
  messages({ before, limit = PAGE } = {}) {
    return refusable(() => this.#handle.messages(before, limit)).map(liftMessage);
  }

  /** All of its messages, loaded as they are needed. */
  *newestFirst() {
    for (let page = this.messages(); page[0]; page = this.messages({ before: page[0].id })) {
      yield* page.toReversed();
    }
  }

  /**
   * Starts a conversation from this one.
   * @param {ForkOptions} [options]
   */
  fork(options = {}) {
    const chosen = new host.ForkOptions();
    for (const [name, value] of Object.entries(options)) {
      // A misspelt option would leave the fork with more rights than were meant.
      const choose = Reflect.get(chosen, name);
      if (!choose) throw new TypeError(`a fork has no option \`${name}\``);
      if (value === undefined) continue;
      if (name === "data") chosen.data(toJson(value));
      else if (value !== false) choose.call(chosen, value);
    }
    return new Session(refusable(() => this.#handle.fork(chosen)));
  }

  /** This plugin's forks of it, last active first. */
  forks() {
    return refusable(() => this.#handle.forks()).map((fork) => new Session(fork));
  }

  /**
   * Sends a message, and returns once it is stored.
   * @param {string} text
   * @param {host.WhenBusy} [whenBusy]
   * @returns {Receipt}
   */
  submit(text, whenBusy = "queue") {
    const { tag: status, val } = refusable(() => this.#handle.submit(text, whenBusy));
    if (status === "started") return { status, run: val };
    return /** @type {Receipt} */ ({ status, ...val });
  }

  /**
   * Runs a turn of an idle session, and returns the model's last words.
   * @param {string} text
   */
  ask(text) {
    return refusable(() => this.#handle.ask(text));
  }

  /** Sends the plugin this session's events until the running turn has ended. */
  followTurn() {
    refusable(() => this.#handle.followTurn());
  }

  /** Shortens the history of an idle session. */
  compact(instructions = "") {
    refusable(() => this.#handle.compact(instructions));
  }

  /** Next entry first. */
  queue() {
    return refusable(() => this.#handle.queue());
  }

  /**
   * Returns the queue's depth.
   * @param {string} id
   * @param {string} text
   */
  editQueued(id, text) {
    return refusable(() => this.#handle.editQueued(id, text));
  }

  /** @param {string} id */
  cancelQueued(id) {
    const [text, depth] = refusable(() => this.#handle.cancelQueued(id));
    return { text, depth };
  }

  /** Ends the running turn, if any, and holds the queue. */
  stop() {
    refusable(() => this.#handle.stop());
  }

  /** Lets a held queue drain again. */
  resume() {
    refusable(() => this.#handle.resume());
  }

  /** @param {string} model As `provider/name`. */
  setModel(model) {
    refusable(() => this.#handle.setModel(model));
    this.model = model;
  }

  /** Ends one of the plugin's ephemeral forks, and hands back what was not delivered. */
  close() {
    return refusable(() => this.#handle.close());
  }

  /** Erases one of the plugin's forks, and hands back what was not delivered. */
  delete() {
    return refusable(() => this.#handle.delete());
  }

  /** Makes a session of the user's from one of the plugin's forks, and returns its id. */
  promote() {
    return refusable(() => this.#handle.promote());
  }

  /**
   * Writes into the log. Forks inherit it, and the model never sees it.
   * @param {unknown} data
   */
  appendEntry(data) {
    refusable(() => this.#handle.appendEntry(toJson(data)));
  }

  /** @param {Page} [page] At most 1,000, oldest first. */
  entries({ before, limit = PAGE } = {}) {
    const entries = refusable(() => this.#handle.entries(before, limit));
    return entries.map(({ id, data }) => ({ id, data: fromJson(data) }));
  }
}

/** The session that this call is made for. */
export function current() {
  return new Session(refusable(host.current));
}

/**
 * One of the plugin's forks, or with the permission `all-sessions` any session.
 * @param {string} id
 */
export function open(id) {
  return new Session(refusable(() => host.open(id)));
}
