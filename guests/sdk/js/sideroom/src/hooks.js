// Functions that offer a function to the host.

/** @import { Schema } from "./json.js" */
/** @import { Events } from "./events.js" */
/** @import { Reply, Request } from "./model.js" */
/** @import { Output, ToolUse } from "./tools.js" */
/** @import { Interaction, Place, Reaction, Slot } from "./view.js" */

import { toJson, validate } from "./json.js";
import { imply } from "./manifest.js";
import { add } from "./registry.js";

/**
 * @template T
 * @typedef {T | Promise<T>} Eventual
 */

/**
 * Refuse the call, ask the user first, run it with other arguments, or answer in the tool's place.
 * @typedef {{ deny: string } | { ask: string } | { rewrite: Record<string, unknown> }
 *   | { answer: Output }} Verdict
 */

/**
 * The model is shown `output` instead of the tool's own, and then `context`.
 * @typedef {{ output?: Output, context?: string }} Amendment
 */

/** @type {import("sideroom:plugin/tool-provider@0.1.1").Definition[]} */
export const definitions = [];

/**
 * A tool. Its `input` is an object's schema: JSON Schema, or one from Zod or another Standard JSON
 * Schema library. A result that is not text is shown to the model as JSON.
 * @template [T=any]
 * @param {string} name
 * @param {object} tool
 * @param {string} tool.description When and how the model should use it.
 * @param {Schema<T> | { type: "object", [keyword: string]: unknown }} [tool.input]
 * @param {(input: T) => unknown} tool.run
 */
export function tool(name, { description, input, run }) {
  if (!description) throw new TypeError(`give ${name} a description: the model goes by it`);
  const checker = input && "~standard" in input ? /** @type {Schema<T>} */ (input) : undefined;
  const given = checker?.["~standard"].jsonSchema?.input({ target: "draft-2020-12" });
  if (checker && !given) {
    throw new TypeError(`the input of ${name} gives no JSON Schema; use z.object() from "zod"`);
  }
  const empty = { type: "object", properties: {} };
  const { $schema: _, ...schema } = /** @type {Record<string, unknown>} */ (
    given ?? input ?? empty
  );
  if (schema.type !== "object") throw new TypeError(`the input of ${name} must be an object`);
  add("tool", name, async (given) => {
    const result = await run(checker ? await validate(checker, given) : given);
    return typeof result === "string" ? result : toJson(result);
  });
  definitions.push({ name, description, schema: toJson(schema) });
  imply({ tool: { [name]: { description, schema } } });
}

/**
 * A slash command. It gets the rest of the line, and returns the text to show the user.
 * @param {string} name
 * @param {((rest: string) => Eventual<string>)
 *   | { description?: string, usage?: string, run: (rest: string) => Eventual<string> }} command
 */
export function command(name, command) {
  const { run, ...about } = typeof command === "object" ? command : { run: command };
  add("command", name, run);
  imply({ commands: [{ name, ...about }] });
}

/**
 * The JSON method `namespace/method`. With an `input`, a body that does not fit it is a 400.
 * @template [T=Record<string, unknown>]
 * @param {string} name
 * @param {((body: T) => unknown)
 *   | { input: Schema<T>, run: (body: T) => unknown }} method
 */
export function remote(name, method) {
  if (typeof method === "function") add("remote", name, method);
  else add("remote", name, async (body) => method.run(await validate(method.input, body)));
}

/**
 * Judges calls of these tools; `"*"` stands for the rest. Returning nothing is no objection.
 * An exception denies the call.
 * @param {string | string[]} tools
 * @param {(use: ToolUse) => Eventual<Verdict | undefined>} judge
 */
export function beforeTool(tools, judge) {
  add("beforeTool", tools, judge);
}

/**
 * Sees results of these tools before the model does; `"*"` stands for the rest.
 * An exception withholds the result, unless the manifest says that the hook only watches.
 * @param {string | string[]} tools
 * @param {(use: ToolUse, output: Required<Output>) => Eventual<Amendment | undefined>} amend
 */
export function afterTool(tools, amend) {
  add("afterTool", tools, amend);
}

/**
 * Follows one kind of event. An exception goes to the log.
 * @template {keyof Events} Kind
 * @param {Kind} kind
 * @param {(event: Events[Kind]) => unknown} listen
 */
export function onEvent(kind, listen) {
  add("onEvent", kind, listen);
}

/**
 * Draws the plugin's part of these places.
 * @param {Place["name"] | Place["name"][]} places
 * @param {(place: Place) => Eventual<Slot[]>} draw
 */
export function render(places, draw) {
  add("render", places, draw);
}

/**
 * Answers the view's action of this name. A client can send any target, so check it.
 * @param {string} name
 * @param {(place: Place, interaction: Interaction) => Eventual<Reaction | void>} act
 */
export function action(name, act) {
  add("action", name, act);
}

/**
 * Answers for the manifest's `models`. Throw `TooLarge` when the context is full.
 * @param {(request: Request) => Eventual<Reply>} reply
 */
export function modelProvider(reply) {
  add("modelProvider", "", reply);
}
