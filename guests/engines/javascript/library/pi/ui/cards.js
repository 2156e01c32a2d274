// Draws tool calls, custom messages and custom entries with the extension's renderers.

/** @import { FinishedCall } from "../../sdk/generated/types.js" */
/** @import { Node } from "../../sdk/view.js" */
/** @import { Renderers } from "./index.js" */

import { cwd } from "../../node/internal/places.js";
import { piResultOf, toPiCall } from "../bridge.js";
import { keyHint, keyText, theme } from "../packages/agent/theme.js";
import { contentText } from "../packages/ai/transcript.js";
import { readBoard } from "./board.js";
import { nodesOf } from "./styled.js";
import { COLUMNS } from "./terminal.js";

/** A card has the client's own margins. */
const OPTIONS = { keyHint, keyText, outputPad: 0, isPartial: false };

/** Of a result that the extension does not draw. Unfolding the card shows the rest. */
const PREVIEW_LINES = 10;

/** @type {(tools: Renderers["tools"], name: string, call: FinishedCall) => Node[] | undefined} */
export function drawCall(tools, name, call) {
  const { name: piName, input } = toPiCall(name, call.arguments);
  const tool = tools.get(piName);
  if (!tool) return undefined;
  const result = piResultOf(name, call);
  const options = { ...OPTIONS, expanded: Boolean(readBoard().expanded) };
  const context = {
    ...options,
    ...{ args: input, toolCallId: "", cwd: cwd(), state: {}, invalidate() {} },
    ...{ executionStarted: true, argsComplete: true, showImages: false, isError: call.isError },
  };
  const head = tool.renderCall?.(input, theme, context);
  const body = tool.renderResult?.(result, options, theme, context);
  const preview = tool.renderResult ? [] : call.output.split("\n").slice(0, PREVIEW_LINES);
  return nodesOf([...(head?.render(COLUMNS) ?? []), ...(body?.render(COLUMNS) ?? preview)]);
}

/** @type {(renderers: Renderers, stored: any) => Node[] | undefined} */
export function drawEntry({ messages, entries }, stored) {
  const isMessage = stored?.kind === "message";
  if (isMessage ? !stored.message.display : stored?.kind !== "entry") return undefined;
  const item = isMessage ? stored.message : stored.entry;
  const render = (isMessage ? messages : entries).get(item.customType);
  const [brief, whole] = [false, true].map((expanded) => {
    const component = render?.(item, { ...OPTIONS, expanded }, theme);
    return component && nodesOf(component.render(COLUMNS));
  });
  if (!brief && isMessage) {
    return [
      { type: "badge", text: item.customType },
      { type: "markdown", text: contentText(item.content) },
    ];
  }
  if (!brief || !whole || JSON.stringify(brief) === JSON.stringify(whole)) return brief;
  const { expanded } = readBoard();
  const action = { name: "expand", target: expanded ? "no" : "yes" };
  const label = expanded ? "Show less" : "Show more";
  return [...(expanded ? whole : brief), { type: "button", label, action, tone: "muted" }];
}
