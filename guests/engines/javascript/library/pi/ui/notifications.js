// Makes the sequences by which a program has a terminal notify into desktop notifications.

import { notify } from "../../sdk/generated/desktop.js";
import { need } from "../bridge.js";
import { SEQUENCES } from "../packages/tui/width.js";
import { plain } from "./styled.js";

/** @type {string[]} The parts of an OSC 99 notification that is not yet whole. */
let parts = [];

/**
 * @param {string} command What is between the start and the end of an OSC sequence.
 * @returns {string[]} The title and the body, if it completes a notification.
 */
function textsOf(command) {
  const [code, first = "", ...rest] = command.split(";");
  if (code === "777" && first === "notify") return [rest[0] ?? "", rest.slice(1).join(";")];
  // With a number first, OSC 9 is another command, such as a progress bar.
  if (code === "9" && !/^\d+$/.test(first)) return [[first, ...rest].join(";")];
  if (code !== "99") return [];
  const keys = first.split(":");
  const payload = rest.join(";");
  if (keys.every((key) => !key.startsWith("p=") || key === "p=title" || key === "p=body")) {
    parts.push(keys.includes("e=1") ? Buffer.from(payload, "base64").toString() : payload);
  }
  if (keys.includes("d=0")) return [];
  const whole = parts;
  parts = [];
  return whole;
}

/**
 * Says whether the output was only for the terminal, and so is not worth logging.
 * @param {string} output
 */
export function takeOutput(output) {
  for (const sequence of output.match(SEQUENCES) ?? []) {
    if (!sequence.startsWith("\x1b]")) continue;
    const texts = textsOf(sequence.slice(2, sequence.endsWith("\\") ? -2 : -1)).filter(Boolean);
    if (texts.length === 0) continue;
    need("desktop");
    notify(plain(texts.join(": ")));
  }
  return plain(output).trim() === "";
}
