// Status items, and the widgets that stand for pi's widgets, header and footer.

/** @import { Component } from "../packages/tui/layout.js" */

import { load } from "sideroom:engine";
import { cwd } from "../../node/internal/places.js";
import { report } from "../../sdk/boundary.js";
import { theme } from "../packages/agent/theme.js";
import { show } from "./board.js";
import { nodesOf, plain, spansOf } from "./styled.js";
import { COLUMNS, createTui } from "./terminal.js";

/** @type {Map<string, string>} */
const statuses = new Map();

/** @type {Map<string, { component: Component, title: string, position: "above" | "below" }>} */
const widgets = new Map();

/** @type {(key: string, styled: string | undefined) => void} */
export function setStatus(key, styled) {
  const text = plain(styled ?? "").replace(/\s+/g, " ");
  if (!styled || !text.trim()) {
    statuses.delete(key);
    return show(`status/${key}`, undefined);
  }
  statuses.set(key, styled);
  // A status item has one tone.
  const tone = spansOf(styled).find((span) => span.tone)?.tone;
  show(`status/${key}`, { type: "status", text: text.trim(), tone });
}

/**
 * @param {string} id
 * @param {string} title
 * @param {"above" | "below"} position
 * @param {string[] | ((...parameters: any[]) => Component) | undefined} content
 */
export function setWidget(id, title, position, content) {
  widgets.get(id)?.component.dispose?.();
  widgets.delete(id);
  if (content) {
    const tui = createTui(() => Promise.resolve().then(() => draw(id)));
    const component = Array.isArray(content)
      ? { render: () => content }
      : content(tui, theme, footerData);
    widgets.set(id, { component, title, position });
  }
  draw(id);
}

/** @param {string} id */
function draw(id) {
  const { component, title = "", position } = widgets.get(id) ?? {};
  try {
    const children = nodesOf(component?.render(COLUMNS) ?? []);
    const isShown = children.length > 0;
    show(`widget/${id}`, isShown ? { type: "widget", id, title, children, position } : undefined);
  } catch (error) {
    // A drawing that fails must not fail the hook after which it is made, which may be a guard.
    report(error);
    widgets.delete(id);
    show(`widget/${id}`, undefined);
  }
}

/** A component may draw from anything that the call has changed. */
export function redrawWidgets() {
  for (const id of widgets.keys()) draw(id);
}

const footerData = {
  getExtensionStatuses: () => statuses,
  // The footer is drawn again after each call, and so sees a new branch without being told.
  onBranchChange: () => () => {},
  getAvailableProviderCount() {
    /** @type {{ provider: string }[]} */
    const models = load("/library/pi/models.js").modelRegistry.getAvailable();
    return new Set(models.map((model) => model.provider)).size;
  },
  getGitBranch() {
    try {
      const head = load("/library/node/fs.js").readFileSync(`${cwd()}/.git/HEAD`, "utf8");
      return /^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? "detached";
    } catch {
      return null;
    }
  },
};
