// Runs the extension's code inside the host's calls. pi's process runs all the time, while an
// instance runs only during a call, so this starts the session, finishes loose jobs and has the
// host call again for timers.

import { msUntilNextTimer, onIdle, runNextTimer } from "../engine/loop.js";
import { need } from "../node/internal/grants.js";
import { report } from "../sdk/boundary.js";
import { currentCall } from "../sdk/calls.js";
import { onEvent } from "../sdk/hooks.js";
import { imply } from "../sdk/manifest.js";
import { Scope } from "../sdk/storage.js";
import * as timers from "../sdk/timers.js";
import { emit, tellFailure } from "./emit.js";
import { afterCall, beforeSessionStart } from "./ui/index.js";

const TIMER = "wake";
/** How long timers that are due may put off a call's end. A running program always has one. */
const LONGEST_FINISH_MS = 10;
/** How long a command's timers may keep the session's instance from other calls. */
const LONGEST_WAIT_MS = 30_000;

/** @type {(() => unknown)[]} */
const startSteps = [];
/** @type {(() => unknown)[]} */
const postponed = [];
/** @type {(() => void)[]} */
const waitingForQuiet = [];
/** @type {{ release: () => void, isWanted: boolean, waitedMs: number } | undefined} */
let holder;
let isStarted = false;
let hasTimers = false;
let depth = 0;

export function takeOverLoop() {
  onIdle(() => {
    const waiter = waitingForQuiet.shift();
    if (waiter) {
      waiter();
      return true;
    }
    if (!holder) {
      if (runNextTimer()) return true;
      // The engine now fails this call, whose promise can never settle.
      depth = 0;
      return false;
    }
    const wait = msUntilNextTimer() ?? Number.POSITIVE_INFINITY;
    if (!holder.isWanted && holder.waitedMs + wait < LONGEST_WAIT_MS) {
      const [own, began] = [holder, performance.now()];
      runNextTimer();
      own.waitedMs += performance.now() - began;
      return true;
    }
    holder.release();
    holder = undefined;
    return true;
  });
}

/** Lets timers, and work that is put off, outlast a call. */
export function claimTimers() {
  if (hasTimers) return;
  hasTimers = true;
  imply({ permissions: ["timers"] });
  onEvent("timer", () =>
    enter(async () => {
      for (const work of postponed.splice(0)) await detachable("Its delayed work", work);
    }),
  );
}

/**
 * Does `work` in a call of its own, which no turn waits for. It needs `claimTimers`.
 * @param {() => unknown} work
 */
export function postpone(work) {
  postponed.push(work);
}

/**
 * Adds a step to the start of the session in this instance, after the event `session_start`.
 * @param {() => unknown} step
 */
export function afterStart(step) {
  startSteps.push(step);
}

/** Has the host call soon, which starts the session if nothing else has. */
export function wakeSoon() {
  timers.start(TIMER, 0);
}

/**
 * Resolves once no job is left.
 * @returns {Promise<void>}
 */
export function whenQuiet() {
  return new Promise((resolve) => waitingForQuiet.push(resolve));
}

/** What the running handler waits for comes in a later call, so this call should end. */
export function releaseInstance() {
  if (holder) holder.isWanted = true;
}

/**
 * Waits for `work`, unless it waits for something that only a later call can bring. It then goes
 * on in that call, where its failure is shown under the name `what`.
 * @param {string} what
 * @param {() => unknown} work
 * @returns {Promise<void>}
 */
export function detachable(what, work) {
  return new Promise((resolve, reject) => {
    const own = { release: () => resolve(), isWanted: false, waitedMs: 0 };
    holder = own;
    const letGo = () => {
      const isHeld = holder === own;
      if (isHeld) holder = undefined;
      return isHeld;
    };
    (async () => work())().then(
      () => letGo() && resolve(),
      (error) => (letGo() ? reject(error) : tellFailure(what, error)),
    );
  });
}

/**
 * Runs a hook of the session's own instance.
 * @template T
 * @param {() => T | Promise<T>} work
 * @returns {Promise<T>}
 */
export async function enter(work) {
  if (depth > 0) return work();
  const { sessionId } = currentCall();
  const wasBusy = isBusy(sessionId);
  markBusy(sessionId, true);
  try {
    return await run(work, Boolean(sessionId));
  } finally {
    // A mark that a trap has left behind goes with the first call of the next instance.
    if (!wasBusy || currentCall().caller !== "plugin") markBusy(sessionId, false);
  }
}

/**
 * Like `enter`, for a hook that a spare instance may serve. That one must not start the session
 * a second time.
 * @template T
 * @param {() => T | Promise<T>} work
 * @returns {Promise<T>}
 */
export async function inCall(work) {
  if (depth > 0) return work();
  const { sessionId } = currentCall();
  return run(work, Boolean(sessionId) && !isBusy(sessionId));
}

/**
 * @template T
 * @param {() => T | Promise<T>} work
 * @param {boolean} ownsSession
 */
async function run(work, ownsSession) {
  depth += 1;
  try {
    if (ownsSession && !isStarted) await start();
    return await work();
  } finally {
    await finishJobs();
    depth -= 1;
    if (ownsSession) askToBeWoken();
    afterCall();
  }
}

async function start() {
  isStarted = true;
  beforeSessionStart();
  await emit({ type: "session_start", reason: "startup" });
  for (const step of startSteps) await step();
}

async function finishJobs() {
  await whenQuiet();
  for (const end = performance.now() + LONGEST_FINISH_MS; performance.now() < end; ) {
    if ((msUntilNextTimer() ?? Number.POSITIVE_INFINITY) > 1) return;
    runNextTimer();
    await whenQuiet();
  }
}

function askToBeWoken() {
  const wait = postponed.length > 0 ? 0 : msUntilNextTimer();
  if (wait === undefined || !hasTimers) return;
  try {
    need("timers");
    timers.start(TIMER, Math.min(Math.ceil(wait), 2 ** 31));
  } catch (error) {
    // As when the session is ending. That must not change the hook's answer.
    report(error);
  }
}

/** @param {string | undefined} session */
function isBusy(session) {
  return session !== undefined && Scope.memory().get(`busy:${session}`) !== undefined;
}

/**
 * @param {string | undefined} session
 * @param {boolean} is
 */
function markBusy(session, is) {
  if (session) Scope.memory().set(`busy:${session}`, is ? new Uint8Array(1) : undefined);
}
