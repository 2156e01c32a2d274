// Offers the extension's tools to the model: those of its start, and those that it adds later.

import { refusal } from "../engine/unsupported.js";
import { need } from "../node/internal/grants.js";
import { NotFound } from "../sdk/failure.js";
import { runAddedTool } from "../sdk/generated/api.js";
import * as controls from "../sdk/generated/controls.js";
import * as facts from "../sdk/generated/facts.js";
import { tool } from "../sdk/hooks.js";
import { imply } from "../sdk/manifest.js";
import { registered } from "../sdk/registry.js";
import { enter } from "./calls.js";
import { extension } from "./extension.js";
import { uses } from "./source.js";
import { isBuiltIn, toPiName } from "./tool-names.js";
import { runTool } from "./tool-runner.js";

/** @param {any} definition */
function describe({ name, label, description, promptGuidelines = [], parameters }) {
  return {
    description: [description || label || name, ...promptGuidelines].join("\n"),
    input: { ...JSON.parse(JSON.stringify(parameters ?? {})), type: "object" },
  };
}

export function claimTools() {
  for (const [name, definition] of extension.tools) {
    if (isBuiltIn(name)) continue;
    tool(name, { ...describe(definition), run: (args) => run(name, args) });
    if (definition.annotations?.readOnlyHint) imply({ "read-only-tools": [name] });
  }
  const runsLater = extension.handlers.size > 0 || extension.commands.size > 0;
  if (runsLater && uses("registerTool")) runAddedTool(run);
}

/**
 * @param {string} name
 * @param {Record<string, any>} args
 */
function run(name, args) {
  return enter(() => {
    const definition = extension.tools.get(name);
    if (definition) return runTool(definition, args);
    controls.removeTool(name);
    throw new NotFound(`the extension has restarted, and has not added ${name} again`);
  });
}

/** @param {any} definition */
export function registerTool(definition) {
  const { name } = definition;
  if (typeof definition.execute !== "function") {
    throw new TypeError(`give the tool ${name} an execute function`);
  }
  if (extension.isAdopted && isBuiltIn(name) && !extension.tools.has(name)) {
    const isHooked = registered("beforeTool").includes("*");
    if (!isHooked) throw refusal(`Replacing ${name} after the extension's start`);
  }
  extension.tools.set(name, definition);
  if (extension.isAdopted && !isBuiltIn(name) && !registered("tool").includes(name)) {
    const { description, input } = describe(definition);
    controls.addTool(name, description, input);
  }
}

function listed() {
  need("sessions");
  return facts.tools();
}

export function getAllTools() {
  return listed().map(({ name, description, schema, isReadOnly }) => {
    const source = isBuiltIn(name) ? "builtin" : "extension";
    return {
      name: toPiName(name),
      description,
      parameters: schema,
      exposure: "direct",
      annotations: { readOnlyHint: isReadOnly },
      sourceInfo: { path: "", source, scope: "user", origin: "top-level" },
    };
  });
}

export function getActiveTools() {
  return listed().flatMap(({ name, isHidden }) => (isHidden ? [] : [toPiName(name)]));
}

/** @param {string[]} names */
export function setActiveTools(names) {
  const all = listed();
  const isWanted = (/** @type {{ name: string }} */ { name }) => names.includes(toPiName(name));
  if (all.every((it) => it.isHidden !== isWanted(it))) return;
  need("restrict");
  controls.hideTools(all.filter((it) => !isWanted(it)).map((it) => it.name));
}
