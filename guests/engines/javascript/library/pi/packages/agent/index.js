// pi-coding-agent.

import { AGENT_DIR } from "../../../node/internal/places.js";
import { lazily } from "../lazy.js";

export const VERSION = "1.11.0";
export const CONFIG_DIR_NAME = ".pi";
export const DEFAULT_MAX_LINES = 2000;
export const DEFAULT_MAX_BYTES = 50 * 1024;

export const getAgentDir = () => process.env.PI_CODING_AGENT_DIR || AGENT_DIR;

/** @type {<T>(tool: T) => T} */
export const defineTool = (tool) => tool;

/** @type {(name: string, event: { toolName: string }) => boolean} */
export const isToolCallEventType = (name, event) => event.toolName === name;

/** @param {string} name */
const isResultOf = (name) => isToolCallEventType.bind(null, name);
export const isBashToolResult = isResultOf("bash");
export const isEditToolResult = isResultOf("edit");
export const isFindToolResult = isResultOf("find");
export const isGrepToolResult = isResultOf("grep");
export const isLsToolResult = isResultOf("ls");
export const isPowerShellToolResult = isResultOf("powershell");
export const isReadToolResult = isResultOf("read");
export const isWriteToolResult = isResultOf("write");

export const {
  createBashTool,
  createCodingTools,
  createEditTool,
  createFindTool,
  createGrepTool,
  createLsTool,
  createReadOnlyTools,
  createReadTool,
  createWriteTool,
  createBashTool: createBashToolDefinition,
  createEditTool: createEditToolDefinition,
  createFindTool: createFindToolDefinition,
  createGrepTool: createGrepToolDefinition,
  createLsTool: createLsToolDefinition,
  createReadTool: createReadToolDefinition,
  createWriteTool: createWriteToolDefinition,
} = lazily("agent/tools.js");
export const { createLocalBashOperations, getShellConfig, withFileMutationQueue } =
  lazily("agent/local.js");
export const { formatReadLineRange, formatSize, truncateHead, truncateLine, truncateTail } =
  lazily("agent/truncate.js");
export const { generateDiffString, generateUnifiedPatch } = lazily("agent/diff.js");
export const { parseFrontmatter, stripFrontmatter } = lazily("agent/frontmatter.js");
export const {
  buildSessionContext,
  calculateContextTokens,
  convertToLlm,
  estimateTokens,
  getLatestCompactionEntry,
  parseSessionEntries,
  serializeConversation,
} = lazily("agent/messages.js");
export const {
  Theme,
  getLanguageFromPath,
  getMarkdownTheme,
  getSelectListTheme,
  getSettingsListTheme,
  highlightCode,
  initTheme,
  keyHint,
  keyText,
  rawKeyHint,
  renderDiff,
} = lazily("agent/theme.js");
export const { BorderedLoader, DynamicBorder, truncateToVisualLines } =
  lazily("agent/components.js");
export const { Editor: CustomEditor } = lazily("tui/editor.js");
